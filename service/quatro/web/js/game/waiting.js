// A game that has not started: joining it, inviting others, adding a bot and leaving.

import { isProblem, post } from "../api.js";
import { me } from "../saved/account.js";
import { postSurely } from "../saved/pending.js";
import { dropSeat } from "../saved/seats.js";
import { copyableLink } from "../ui/copy.js";
import { h } from "../ui/dom.js";
import { field, form, select } from "../ui/forms.js";
import { go, links, showAgain } from "../ui/links.js";
import { inform } from "../ui/notice.js";
import { aside, button, foldout, linkButton, panel, row, stack } from "../ui/parts.js";
import { isolated, levelChoices } from "../words/names.js";
import { gameTerms, offerTime } from "../words/terms.js";
import { list, t } from "../words/words.js";
import { whileJoining } from "./sharing.js";
import { sit, whoFields } from "./sit.js";

/**
 * @typedef {(game: Api.Game, token: string | undefined, signal: AbortSignal) =>
 *   import("../ui/dom.js").Child} Part
 */

/** @param {Api.Game} game */
export function waitingStatus({ seats, options, invited, rated, you, rematch_of }) {
  if (rematch_of) return t("waiting.for_rematch");
  if (invited.includes(me()?.name ?? "")) {
    return t("challenge.from", { name: isolated(seats[0].name) });
  }
  if (invited.length) return t("waiting.invited", { names: list(invited.map(isolated)) });
  if (rated && you !== null) return t("waiting.seeking");
  return t("waiting.players", { taken: seats.length, players: options.players });
}

/** @type {Part} */
export function waitingRoom(game, token, signal) {
  const parts =
    game.you === null ? forNewcomer(game, token, signal) : forSeated(game, token, signal);
  return stack(aside(gameTerms(game)), parts);
}

/** @type {Part} */
function forNewcomer(game, token, signal) {
  const { id, rematch_of, invited, rated, options } = game;
  const player = me();
  if (rematch_of) {
    return [
      aside(t("waiting.rematch")),
      linkButton(t("rematch.last_game"), links.game(rematch_of)),
    ];
  }
  if (player && invited.includes(player.name)) {
    return row(
      button(
        t("accept"),
        () => sit("/v1/games/{id}/seats", { path: { id }, token }, signal),
        "primary",
      ),
      button(t("decline"), () => post("/v1/games/{id}/decline", { path: { id }, token, signal })),
    );
  }
  if ((invited.length || rated) && !player) {
    const why = t(rated ? "seek.needs_account" : "problem.seat_reserved.invited");
    return [aside(why), linkButton(t("account.sign_in"), links.account(links.game(id)))];
  }
  if (invited.length) return aside(t("problem.seat_reserved.invited"));
  if (rated) {
    const seek = () =>
      sit("/v1/matchmaking", { body: { players: options.players }, token }, signal);
    return button(t("seek.button"), seek, "primary");
  }
  return panel(t("waiting.take_seat"), joinForm(id, signal));
}

/** @type {(id: string, signal: AbortSignal, isAnother?: boolean) => HTMLElement} */
function joinForm(id, signal, isAnother = false) {
  const who = whoFields({ isAnother });
  async function join() {
    const request = { path: { id }, body: who.body(), token: who.token };
    if (!isAnother) return sit("/v1/games/{id}/seats", request, signal);
    // The screen stays with the seat that it has, so that the new hand is not shown to its holder.
    await whileJoining(id, postSurely("/v1/games/{id}/seats", request));
    if (!signal.aborted) showAgain();
  }
  return form(t("join"), join, who.element);
}

/** @type {Part} */
function forSeated(game, token, signal) {
  const isReserved = Boolean(game.rematch_of) || game.invited.length > 0;
  const label = t(isReserved || game.rated ? "waiting.call_off" : "waiting.leave");
  const leaving = row(button(label, () => leave(game, token, signal)));
  if (game.rated) return [aside(t("waiting.seek_help")), leaving];
  if (isReserved) return [aside(t("waiting.lapses", { time: offerTime(game.options) })), leaving];
  const level = select(levelChoices(), "casual");
  const addBot = () => {
    const body = { level: /** @type {Api.Level} */ (level.value) };
    return post("/v1/games/{id}/bots", { path: { id: game.id }, body, token, signal });
  };
  return [
    panel(t("waiting.invite"), copyableLink(t("waiting.link"), links.game(game.id))),
    h(
      "div",
      { class: "panel" },
      form(t("waiting.add_bot"), addBot, field(t("waiting.bot"), level)),
    ),
    foldout(t("waiting.same_device"), joinForm(game.id, signal, true), "panel"),
    leaving,
  ];
}

/** @type {(game: Api.Game, token: string | undefined, signal: AbortSignal) => Promise<void>} */
async function leave({ id }, token, signal) {
  try {
    await post("/v1/games/{id}/leave", { path: { id }, query: { resign: false }, token });
  } catch (error) {
    if (isProblem(error, "already_started")) return inform(t("waiting.just_started"));
    if (!isProblem(error, "game_over", "unauthorized")) throw error;
  }
  dropSeat(token ?? "");
  const isStillHere = !signal.aborted || location.hash.includes(id);
  if (isStillHere) go(links.home);
}
