/**
 * @file This module is the waiting room of a game that has not started, where one can join, invite
 * others, add a bot or leave.
 */

import { isProblem } from "../../sdk/src/live/connection.js";
import { h } from "../../sdk/src/ui/dom.js";
import { panel, softText } from "../../sdk/src/ui/parts.js";
import { describeGameOptions } from "../../sdk/src/words/options.js";
import { api } from "../api.js";
import { signedInPlayer } from "../saved/account.js";
import { postAndSaveToken } from "../saved/pending.js";
import { forgetSeat } from "../saved/seats.js";
import { copyableLink } from "../ui/copy.js";
import { field, form, select } from "../ui/forms.js";
import { links, navigate, reloadScreen } from "../ui/links.js";
import { message } from "../ui/message.js";
import { button, foldout, linkButton, row, stack } from "../ui/parts.js";
import { botLevelChoices, hostName } from "../words/names.js";
import { describeOfferLifetime } from "../words/options.js";
import { t, words } from "../words/words.js";
import { whileJoining } from "./shared-device.js";
import { nameAndAgeFields, takeSeat } from "./take-seat.js";

/**
 * @typedef {(game: Api.Game, token: string | undefined, signal: AbortSignal) =>
 *   import("../../sdk/src/ui/dom.js").Child} WaitingRoomPart
 */

/**
 * Return the status line for a player who is challenged to this game, or undefined for anyone else.
 * @param {Api.Game} game
 */
export function challengeStatus({ seats, invited, rematch_of }) {
  if (rematch_of || !invited.includes(signedInPlayer()?.name ?? "")) return;
  return t("challenge.from", { name: hostName({ seats }) });
}

/**
 * Return the game's options, with the controls that suit a seated viewer or a newcomer.
 * @type {WaitingRoomPart}
 */
export function waitingRoom(game, token, signal) {
  const parts =
    game.you === null ? newcomerControls(game, token, signal) : seatedControls(game, token, signal);
  return stack(softText(describeGameOptions(words, game)), parts);
}

/**
 * Return the way for a viewer with no seat to join the game, or the reason why they cannot.
 * @type {WaitingRoomPart}
 */
function newcomerControls(game, token, signal) {
  const { id, rematch_of, invited, rated, options } = game;
  const player = signedInPlayer();
  if (rematch_of) {
    return [
      softText(t("waiting.rematch")),
      linkButton(t("rematch.last_game"), links.game(rematch_of)),
    ];
  }
  if (player && invited.includes(player.name)) {
    return row(
      button(
        t("accept"),
        () => takeSeat("/v1/games/{id}/seats", { path: { id }, token }, signal),
        "primary",
      ),
      button(t("decline"), () => api(token).games.decline(id, { signal })),
    );
  }
  if ((invited.length || rated) && !player) {
    const reason = t(rated ? "seek.needs_account" : "problem.seat_reserved.invited");
    return [softText(reason), linkButton(t("account.sign_in"), links.account(links.game(id)))];
  }
  if (invited.length) return softText(t("problem.seat_reserved.invited"));
  if (rated) {
    const seek = () =>
      takeSeat("/v1/matchmaking", { body: { players: options.players }, token }, signal);
    return button(t("seek.button"), seek, "primary");
  }
  return panel(t("waiting.take_seat"), joinForm(id, signal));
}

/**
 * Return the form that takes a seat. With `isAnother`, it seats a further person on this device.
 * @type {(id: string, signal: AbortSignal, isAnother?: boolean) => HTMLElement}
 */
function joinForm(id, signal, isAnother = false) {
  const fields = nameAndAgeFields({ isAnother });
  async function join() {
    const request = { path: { id }, body: fields.body(), token: fields.token };
    if (!isAnother) return takeSeat("/v1/games/{id}/seats", request, signal);
    // The screen stays with the seat that it has, so that the new hand is not shown to its holder.
    await whileJoining(id, postAndSaveToken("/v1/games/{id}/seats", request));
    if (!signal.aborted) reloadScreen();
  }
  return form(t("join"), join, fields.element);
}

/**
 * Return a seated player's controls: Leave and, if anyone may join, the ways to fill the other
 * seats.
 * @type {WaitingRoomPart}
 */
function seatedControls(game, token, signal) {
  const isReserved = Boolean(game.rematch_of) || game.invited.length > 0;
  const label = t(isReserved || game.rated ? "waiting.call_off" : "waiting.leave");
  const leaveRow = row(button(label, () => leaveBeforeStart(game, token, signal)));
  if (game.rated) return [softText(t("waiting.seek_help")), leaveRow];
  if (isReserved) {
    return [softText(t("waiting.lapses", { time: describeOfferLifetime(game.options) })), leaveRow];
  }
  const level = select(botLevelChoices(), "casual");
  const addBot = () => {
    const body = { level: /** @type {Api.Level} */ (level.value) };
    return api(token).games.addBot(game.id, { ...body, signal });
  };
  return [
    panel(t("waiting.invite"), copyableLink(t("waiting.link"), links.game(game.id))),
    h(
      "div",
      { class: "panel" },
      form(t("waiting.add_bot"), addBot, field(t("waiting.bot"), level)),
    ),
    foldout(t("waiting.same_device"), joinForm(game.id, signal, true), "panel"),
    leaveRow,
  ];
}

/**
 * Give up the seat and go home, unless the game has just started.
 * @type {(game: Api.Game, token: string | undefined, signal: AbortSignal) => Promise<void>}
 */
async function leaveBeforeStart({ id }, token, signal) {
  try {
    await api(token).games.leave(id, { resign: false });
  } catch (error) {
    if (isProblem(error, "already_started")) return message.inform(t("waiting.just_started"));
    if (!isProblem(error, "game_over", "unauthorized")) throw error;
  }
  forgetSeat(token ?? "");
  const isStillHere = !signal.aborted || location.hash.includes(id);
  if (isStillHere) navigate(links.home);
}
