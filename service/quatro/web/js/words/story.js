// A game in sentences: its moves, the ends of its rounds, and its result.

import { nextSeat } from "../table/scene.js";
import { colorName, isolated, seatName, theTiles, tileOf } from "./names.js";
import { isOpenEnded } from "./terms.js";
import { list, maybe, sentences, t } from "./words.js";

/**
 * @import { RoundEnd, Scene } from "../table/scene.js"
 * @import { Key, Values } from "./words.js"
 */

/** @type {(scene: Scene, seat: number) => string} */
export function nameAt(scene, seat) {
  const sitter = scene.seats[seat];
  return sitter ? isolated(seatName(sitter, scene.seats)) : "";
}

/**
 * A sentence about a seat, in the second person if it is the reader's.
 * @type {(scene: Scene, seat: number, key: Key, values?: Values) => string}
 */
export function about(scene, seat, key, values = {}) {
  const all = { name: nameAt(scene, seat), ...values };
  return (seat === scene.reader && maybe(`${key}.you`, all)) || t(key, all);
}

/**
 * The sentence for an event that has been applied. `later` are the other events of its move.
 * @type {(scene: Scene, event: Api.Event, later: Api.Event[]) => string | undefined}
 */
export function tell(scene, event, later) {
  switch (event.type) {
    case "joined":
      return about(scene, event.seat, "story.joined");
    case "left":
      if (scene.round === null) return t("story.left", { name: isolated(scene.departed) });
      return about(
        scene,
        event.seat,
        event.reason === "timeout" ? "story.timeout" : "story.resigned",
      );
    case "declined":
      return t("story.declined", { name: isolated(event.name) });
    case "round_started":
      return sentences(
        t(scene.options.rounds === 1 ? "story.game" : "story.round", { round: event.round }),
        tellOpener(scene, later),
      );
    case "placed":
      return tellDrop(scene, event, later);
    case "swapped":
      return about(scene, event.seat, "story.swapped", { columns: list(event.columns) });
    case "exchanged":
      return tellExchange(scene, event, later);
    case "taken":
      if (!event.tiles || scene.isShared) {
        return about(scene, event.seat, "story.taken_unseen", { count: event.count });
      }
      return about(scene, event.seat, "story.taken", { tiles: theTiles(...event.tiles) });
    case "round_ended":
      return scene.lastRound ? tellRoundEnd(scene, scene.lastRound) : undefined;
    case "rematch_declined":
      return about(scene, event.seat, "story.rematch_declined");
  }
}

/** @type {(scene: Scene, later: Api.Event[]) => string | undefined} */
function tellOpener(scene, later) {
  const seat = later.find((event) => event.type === "turn_started")?.seat;
  const { tournament, opener_chosen_by: why } = scene.setting;
  if (seat === undefined || !why) return;
  const key = /** @type {Key} */ (`opener.${scene.round !== 1 || tournament ? "in_turn" : why}`);
  return about(scene, seat, key);
}

/** @type {(scene: Scene, event: Api.Event & {type: "placed"}, later: Api.Event[]) => string} */
function tellDrop(scene, { seat, tile, column, pushed_out }, later) {
  const victim = nextSeat(scene, seat);
  const isSpared =
    tile.action === "minus_two" &&
    scene.seats[victim]?.hand.length === 1 &&
    !later.some(({ type }) => type === "round_ended");
  return sentences(
    about(scene, seat, "story.placed", { tile: theTiles(tile), column }),
    pushed_out && t("story.pushed", { tile: theTiles(pushed_out) }),
    isSpared && about(scene, victim, "story.spared"),
  );
}

/** @type {(scene: Scene, event: Api.Event & {type: "exchanged"}, later: Api.Event[]) => string} */
function tellExchange(scene, { seat, tiles }, later) {
  const drawn = later.find((each) => each.type === "drew")?.tiles;
  if (!tiles || !drawn) return about(scene, seat, "story.exchanged_unseen");
  const endsTurn = later.some(({ type }) => type === "turn_started" || type === "round_ended");
  // On a shared device, the next player reads this too.
  const key = scene.isShared ? "story.exchanged_unseen" : "story.exchanged";
  return sentences(
    about(scene, seat, key, { tile: theTiles(...tiles), drawn: theTiles(...drawn) }),
    t(endsTurn ? "story.still_stuck" : "story.now_fits"),
  );
}

/** @type {(scene: Scene, end: RoundEnd) => string} */
export function tellRoundEnd(scene, { round, winner, points, line, board, isTooLong }) {
  if (winner === null || !line) return t(isTooLong ? "round.too_long" : "round.blocked");
  const [first, second] = line.cells;
  const tile = board[first.column][first.row];
  const slant = first.column === second.column ? "line.up" : "line.diagonal";
  const four = t(line.match === "color" ? "line.color" : "line.number", {
    color: maybe(`tiles.${tile.color}`) ?? colorName(tile),
    number: tile.number,
    direction: t(first.row === second.row ? "line.across" : slant),
  });
  if (scene.options.rounds === 1) return about(scene, winner, "round.only", { four });
  return about(scene, winner, "round.won", { round, four, points });
}

/**
 * How far the game's end was, after that round.
 * @type {(scene: Scene, end: RoundEnd) => string}
 */
export function tellWhatIsLeft(scene, { round, scores }) {
  const { rounds, target_score: target } = scene.options;
  const best = Math.max(...scores.map(({ score }) => score));
  if (round >= rounds || (target !== null && best >= target)) return "";
  return sentences(
    target !== null && tellDistance(scene, scores, target),
    !isOpenEnded(scene.options) && t("round.left", { count: rounds - round }),
  );
}

/** @type {(scene: Scene, scores: RoundEnd["scores"], target: number) => string} */
function tellDistance(scene, scores, target) {
  const best = Math.max(...scores.map(({ score }) => score));
  const leaders = scores.filter(({ score }) => score === best).map(({ seat }) => seat);
  const values = { target, count: target - best, leaders: leaders.length };
  if (!best) return t("round.target.all", values);
  if (leaders.length === 1 && leaders[0] === scene.reader) return t("round.target.you", values);
  return t("round.target", { ...values, names: list(leaders.map((seat) => nameAt(scene, seat))) });
}

/** @param {Scene} scene */
function tellWhyAbandoned({ round, decliner, setting }) {
  if (round !== null) return t("result.stopped");
  if (decliner) return t("result.declined", { name: isolated(decliner) });
  return t(setting.rematch_of ? "result.no_rematch" : "result.never_began");
}

/** @param {Scene} scene */
export function tellResult(scene) {
  if (!scene.result) return "";
  const { winners, reason } = scene.result;
  if (reason === "abandoned") return tellWhyAbandoned(scene);
  if (!winners.length) return t(scene.options.rounds === 1 ? "result.draw" : "result.all_drawn");
  const names = list(winners.map((seat) => nameAt(scene, seat)));
  const who =
    winners.length > 1 ? t("result.shared", { names }) : about(scene, winners[0], "result.win");
  if (reason !== "forfeit" || scene.lastOut === null) {
    return maybe(`result.${reason}`, { who }) ?? who;
  }
  const isLate = scene.seats[scene.lastOut]?.out === "timeout";
  return about(scene, scene.lastOut, isLate ? "result.timeout" : "result.resigned", { who });
}

/**
 * A turn that analysis or a review suggests. For a swap that is owed, it has no tile.
 * @param {Api.Turn} turn
 */
export function tellTurn({ tile, column, swap }) {
  const drop = tile && t("turn.drop", { tile: theTiles(tileOf(tile)), column });
  const exchange = swap && t("turn.swap", { columns: list(swap) });
  return drop && exchange ? t("turn.both", { drop, swap: exchange }) : drop || exchange || "";
}
