// A finished game, one move at a time, with every hand open.

import { get, isProblem } from "../api.js";
import { Stage } from "../table/stage.js";
import { copyable, linkInput } from "../ui/copy.js";
import { fill, h } from "../ui/dom.js";
import { fullUrl, links, rename } from "../ui/links.js";
import { aside, heading, linkButton, panel, row } from "../ui/parts.js";
import { explain } from "../words/refusals.js";
import { tellResult } from "../words/story.js";
import { t } from "../words/words.js";
import { MoveList, roundEnds } from "./moves.js";
import { Review, tellVerdict } from "./review.js";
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
  const moves = new MoveList(steps, review, go);
  const slider = h("input", { type: "range", min: 0, max: last, "aria-label": t("moves") });
  const link = linkInput(t("replay.link"), links.replay(replay.id));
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
    link.value = fullUrl(links.replay(replay.id, position));
    describe();
    clearTimeout(settling);
    settling = setTimeout(settle, SETTLE_MILLISECONDS);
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
  );
  fill(
    stage.side,
    panel(t("moves"), moves.element, h("small", {}, t("verdict.help"))),
    steps.some(({ endsRound }) => endsRound) &&
      panel(t("replay.round_ends"), roundEnds(replay, steps, go)),
    panel(t("replay.share"), aside(t("replay.share_help")), copyable(link, t("copy.link"))),
    row(linkButton(t("replay.to_game"), links.game(replay.id))),
  );
  fill(main, stage.element);
  go(start);
}
