/**
 * @file This module is the replay screen, which shows a finished game one move at a time with every
 * hand open.
 */

import { isProblem } from "../../sdk/src/live/connection.js";
import { TableView } from "../../sdk/src/table/view.js";
import { h, setChildren, setChildrenIfChanged } from "../../sdk/src/ui/dom.js";
import { panel, softText } from "../../sdk/src/ui/parts.js";
import { explain } from "../../sdk/src/words/refusals.js";
import { describeResult } from "../../sdk/src/words/story.js";
import { api } from "../api.js";
import { copyableLink } from "../ui/copy.js";
import { links, replaceAddress } from "../ui/links.js";
import { button, linkButton, row, screenHeading } from "../ui/parts.js";
import { t, words } from "../words/words.js";
import { MoveList, roundEndList } from "./moves.js";
import { showRematchOffers } from "./rematch-offer.js";
import { describeVerdict, Review, verdictLegend } from "./review.js";
import { splitIntoSteps, tableAtStep } from "./steps.js";

/**
 * The address changes only once stepping has paused this long, because a browser refuses too many
 * changes.
 */
const SETTLE_MS = 300;

/** @param {import("../ui/links.js").ScreenContext} screen */
export async function showReplay({ main, subject: id, query, signal }) {
  try {
    const replay = await api().games.replay(id, { signal });
    document.title = `${t("replay.title")} · Quatro`;
    drawReplay(main, replay, Number(query.get("move")), signal);
  } catch (error) {
    if (!isProblem(error, "not_finished")) throw error;
    setChildren(
      main,
      screenHeading(explain(words, error)),
      linkButton(t("replay.to_game"), links.game(id), "primary"),
    );
  }
}

/**
 * Build the replay's screen and its controls, and show the step at position `start`.
 * @type {(main: HTMLElement, replay: Api.Replay, start: number, signal: AbortSignal) => void}
 */
function drawReplay(main, replay, start, signal) {
  const steps = splitIntoSteps(replay);
  const lastPosition = steps.length - 1;
  const tableView = new TableView(words, {
    heading: "h1",
    openHands: true,
    playerLink: links.player,
  });
  const review = new Review(replay.id, () => drawCommentary(), signal);
  const moves = new MoveList(steps, review, jumpToStep);
  const slider = h("input", { type: "range", min: 0, max: lastPosition, "aria-label": t("moves") });
  const [losingTurnRow, linkHolder] = [row(), h("div")];
  const offer = h("div", { class: "ending offer", role: "status" });
  let position = 0;
  let settleTimer = 0;

  /**
   * Show the step at this position, or the nearest one that exists.
   * @param {number} wanted
   */
  function goToStep(wanted) {
    const before = position;
    position = Math.max(0, Math.min(lastPosition, Math.trunc(wanted) || 0));
    const table = tableAtStep(replay, steps, position);
    slider.valueAsNumber = position;
    tableView.draw(table, position === before + 1);
    tableView.setStatus(
      position === lastPosition
        ? describeResult(table)
        : t("replay.step", { step: position, steps: lastPosition }),
    );
    setChildren(linkHolder, copyableLink(t("replay.link"), links.replay(replay.id, position)));
    drawCommentary();
    clearTimeout(settleTimer);
    settleTimer = setTimeout(settle, SETTLE_MS);
  }

  /**
   * Go to a step and scroll to the top, since on a phone the lists are below the board.
   * @param {number} wanted
   */
  function jumpToStep(wanted) {
    goToStep(wanted);
    scrollTo(0, 0);
  }

  /** Put the position in the address, and fetch its round's verdicts. */
  function settle() {
    if (signal.aborted) return;
    replaceAddress(links.replay(replay.id, position));
    if (replay.opener !== null) review.loadRound(steps[position].round);
  }

  /**
   * Draw the current step's caption and verdict, the list of moves, and the button to the losing
   * turn.
   */
  function drawCommentary() {
    const turn = review.turnAt(steps[position]);
    const verdict = turn && describeVerdict(turn);
    tableView.setCaption(verdict ? [steps[position].text, verdict] : [steps[position].text], 2);
    moves.show(position);
    const { round } = steps[position];
    const losingStep = review.findLosingStep(steps, round, replay.rounds[round - 1]?.winner);
    const label = t(replay.options.rounds > 1 ? "review.lost_round" : "review.lost", { round });
    setChildrenIfChanged(
      losingTurnRow,
      losingStep,
      () => losingStep >= 0 && button(label, () => jumpToStep(losingStep)),
    );
  }

  /** @param {KeyboardEvent} event */
  function onKey({ key, target, altKey, metaKey }) {
    const delta = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (delta && !altKey && !metaKey && !(target instanceof HTMLInputElement)) {
      goToStep(position + delta);
    }
  }

  /** @type {(label: string, sign: string, delta: number) => HTMLElement} */
  const stepButton = (label, sign, delta) =>
    h(
      "button",
      {
        type: "button",
        "aria-label": label,
        "data-repeats": true,
        onclick: () => goToStep(position + delta),
      },
      sign,
    );

  slider.addEventListener("input", () => goToStep(slider.valueAsNumber));
  addEventListener("keydown", onKey, { signal });
  tableView.element.dataset.status = "replay";
  setChildren(
    tableView.below,
    h(
      "div",
      { class: "tray" },
      stepButton(t("replay.previous"), "←", -1),
      slider,
      stepButton(t("replay.next"), "→", 1),
    ),
    offer,
  );
  setChildren(
    tableView.side,
    panel(t("review.title"), losingTurnRow, moves.element, verdictLegend()),
    steps.some(({ endsRound }) => endsRound) &&
      panel(t("replay.round_ends"), roundEndList(replay, steps, jumpToStep)),
    panel(t("replay.share"), softText(t("replay.share_help")), linkHolder),
    row(linkButton(t("replay.to_game"), links.game(replay.id))),
  );
  setChildren(main, tableView.element);
  goToStep(start);
  // A failure is ignored, because the replay is complete without the offers.
  showRematchOffers(offer, replay.id, signal).catch(() => null);
}
