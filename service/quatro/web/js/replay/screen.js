// A finished game, one move at a time, with every hand open.

import { get, isProblem } from "../api.js";
import { Stage } from "../table/stage.js";
import { copyableLink } from "../ui/copy.js";
import { fill, h, refill } from "../ui/dom.js";
import { links, rename } from "../ui/links.js";
import { aside, button, heading, linkButton, panel, row } from "../ui/parts.js";
import { explain } from "../words/refusals.js";
import { tellResult } from "../words/story.js";
import { t } from "../words/words.js";
import { MoveList, roundEnds } from "./moves.js";
import { showOffers } from "./offer.js";
import { Review, tellVerdict, verdictLegend } from "./review.js";
import { sceneAt, stepsOf } from "./steps.js";

const SETTLE_MILLISECONDS = 300; // a browser refuses too many changes of address

/** @param {import("../ui/links.js").Screen} screen */
export async function showReplay({ main, subject: id, query, signal }) {
  try {
    const replay = await get("/v1/games/{id}/replay", { path: { id }, signal });
    document.title = `${t("replay.title")} · Quatro`;
    showSteps(main, replay, Number(query.get("move")), signal);
  } catch (error) {
    if (!isProblem(error, "not_finished")) throw error;
    fill(main, heading(explain(error)), linkButton(t("replay.to_game"), links.game(id), "primary"));
  }
}

/** @type {(main: HTMLElement, replay: Api.Replay, start: number, signal: AbortSignal) => void} */
function showSteps(main, replay, start, signal) {
  const steps = stepsOf(replay);
  const last = steps.length - 1;
  const stage = new Stage({ openHands: true });
  const review = new Review(replay.id, () => describe(), signal);
  const moves = new MoveList(steps, review, jump);
  const slider = h("input", { type: "range", min: 0, max: last, "aria-label": t("moves") });
  const [fatal, link] = [row(), h("div")];
  const offer = h("div", { class: "ending offer", role: "status" });
  let position = 0;
  let settling = 0;

  /** @param {number} wanted */
  function go(wanted) {
    const before = position;
    position = Math.max(0, Math.min(last, Math.trunc(wanted) || 0));
    const scene = sceneAt(replay, steps, position);
    slider.valueAsNumber = position;
    stage.draw(scene, position === before + 1);
    stage.say(
      position === last ? tellResult(scene) : t("replay.step", { step: position, steps: last }),
    );
    fill(link, copyableLink(t("replay.link"), links.replay(replay.id, position)));
    describe();
    clearTimeout(settling);
    settling = setTimeout(settle, SETTLE_MILLISECONDS);
  }

  /**
   * From the lists, which on a phone are below the board.
   * @param {number} wanted
   */
  function jump(wanted) {
    go(wanted);
    scrollTo(0, 0);
  }

  function settle() {
    if (signal.aborted) return;
    rename(links.replay(replay.id, position));
    if (replay.opener !== null) review.need(steps[position].round);
  }

  function describe() {
    const turn = review.of(steps[position]);
    const verdict = turn && tellVerdict(turn);
    stage.caption(verdict ? [steps[position].text, verdict] : [steps[position].text], 2);
    moves.show(position);
    const { round } = steps[position];
    const lost = review.fatalStep(steps, round, replay.rounds[round - 1]?.winner);
    const label = t(replay.options.rounds > 1 ? "review.lost_round" : "review.lost", { round });
    refill(fatal, lost, () => lost >= 0 && button(label, () => jump(lost)));
  }

  /** @param {KeyboardEvent} event */
  function onKey({ key, target, altKey, metaKey }) {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (by && !altKey && !metaKey && !(target instanceof HTMLInputElement)) go(position + by);
  }

  /** @type {(label: string, sign: string, by: number) => HTMLElement} */
  const stepper = (label, sign, by) =>
    h(
      "button",
      {
        type: "button",
        "aria-label": label,
        "data-repeats": true,
        onclick: () => go(position + by),
      },
      sign,
    );

  slider.addEventListener("input", () => go(slider.valueAsNumber));
  addEventListener("keydown", onKey, { signal });
  stage.element.dataset.status = "replay";
  fill(
    stage.below,
    h(
      "div",
      { class: "tray" },
      stepper(t("replay.previous"), "←", -1),
      slider,
      stepper(t("replay.next"), "→", 1),
    ),
    offer,
  );
  fill(
    stage.side,
    panel(t("review.title"), fatal, moves.element, verdictLegend()),
    steps.some(({ endsRound }) => endsRound) &&
      panel(t("replay.round_ends"), roundEnds(replay, steps, jump)),
    panel(t("replay.share"), aside(t("replay.share_help")), link),
    row(linkButton(t("replay.to_game"), links.game(replay.id))),
  );
  fill(main, stage.element);
  go(start);
  showOffers(offer, replay.id, signal).catch(() => null); // the replay is whole without it
}
