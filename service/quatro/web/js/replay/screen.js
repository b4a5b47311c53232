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
import { linkInput, withCopyButton } from "../ui/copy.js";
import { fullUrl, links, replaceAddress } from "../ui/links.js";
import { button, linkButton, row, screenHeading } from "../ui/parts.js";
import { t, words } from "../words/words.js";
import { betterThan, drawBetterMove } from "./better-move.js";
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
  const linkField = linkInput(t("replay.link"), links.replay(replay.id));
  const losingTurn = h("div");
  const betterButton = button(t("review.better"), toggleBetterMove);
  const tools = h("div", { class: "row review-tools" }, losingTurn, betterButton);
  let showsBetter = false;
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
    const wasOnSeat = tableView.seats.contains(document.activeElement);
    slider.valueAsNumber = position;
    showsBetter = false;
    tableView.draw(table, position === before + 1);
    if (wasOnSeat) tableView.status.focus({ preventScroll: true });
    tableView.setStatus(
      position === lastPosition
        ? describeResult(table)
        : t("replay.step", { step: position, steps: lastPosition }),
    );
    linkField.value = fullUrl(links.replay(replay.id, position));
    linkField.dispatchEvent(new Event("change"));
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

  /** Show the better move in place of the one that was played, or go back to that one. */
  function toggleBetterMove() {
    if (showsBetter) return jumpToStep(position);
    showsBetter = true;
    drawCommentary();
    scrollTo(0, 0);
  }

  /** Put the position in the address, and fetch its round's verdicts. */
  function settle() {
    if (signal.aborted) return;
    replaceAddress(links.replay(replay.id, position));
    if (replay.opener !== null) review.loadRound(steps[position].round);
  }

  /**
   * Draw the current step's caption and verdict, the list of moves, and the review's buttons.
   */
  function drawCommentary() {
    const turn = review.turnAt(steps[position]);
    const verdict = turn && describeVerdict(turn);
    tableView.setCaption(verdict ? [steps[position].text, verdict] : [steps[position].text], 2);
    moves.show(position);
    const better = betterThan(turn);
    if (better && showsBetter) drawBetterMove(tableView, { replay, steps, position }, better);
    const focused = /** @type {HTMLElement} */ (document.activeElement);
    const hadFocus = tools.contains(focused);
    // It keeps its place, or the list of moves would jump under the pointer.
    betterButton.disabled = !better;
    betterButton.ariaPressed = String(showsBetter);
    drawLosingTurn();
    if (hadFocus && (focused.matches(":disabled") || !focused.isConnected)) moves.focus();
  }

  /** Draw the button to the turn that lost the current round, or say that no turn did. */
  function drawLosingTurn() {
    const { round } = steps[position];
    const winner = replay.rounds[round - 1]?.winner ?? null;
    const losingStep = review.findLosingStep(steps, round, winner);
    const isLost =
      winner !== null || (replay.options.rounds === 1 && replay.result.winners.length > 0);
    const isReviewed = isLost && review.loadedRounds.has(round);
    const scope = replay.options.rounds > 1 ? "_round" : "";
    losingTurn.hidden = !isReviewed;
    setChildrenIfChanged(losingTurn, [round, losingStep], () =>
      losingStep < 0
        ? softText(t(`review.not_lost${scope}`, { round }))
        : button(t(`review.lost${scope}`, { round }), () => jumpToStep(losingStep)),
    );
  }

  /** @param {KeyboardEvent} event */
  function onKey({ key, target, altKey, metaKey }) {
    const delta = { ArrowLeft: -1, ArrowRight: 1 }[key];
    // The slider steps by itself.
    if (delta && !altKey && !metaKey && target !== slider) {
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
    panel(t("review.title"), tools, moves.element, verdictLegend()),
    steps.some(({ endsRound }) => endsRound) &&
      panel(t("replay.round_ends"), roundEndList(replay, steps, jumpToStep)),
    panel(
      t("replay.share"),
      softText(t("replay.share_help")),
      withCopyButton(linkField, t("copy.link")),
    ),
    row(linkButton(t("replay.to_game"), links.game(replay.id))),
  );
  setChildren(main, tableView.element);
  goToStep(start);
  showRematchOffers(offer, replay.id, signal);
}
