/** @file This module takes a seat in a game, and asks who is taking it. */

import { isProblem } from "../../sdk/src/live/connection.js";
import { h } from "../../sdk/src/ui/dom.js";
import { signedInPlayer } from "../saved/account.js";
import { postAndSaveToken } from "../saved/pending.js";
import { readSaved, writeSaved } from "../saved/storage.js";
import { field, fieldPair, numberInput, readWholeNumber } from "../ui/forms.js";
import { links, navigate } from "../ui/links.js";
import { message } from "../ui/message.js";
import { t } from "../words/words.js";

/**
 * Send a request that gives a seat, and go to its game unless the person has gone elsewhere
 * meanwhile.
 * @template {import("../saved/pending.js").SeatingRoute} R
 * @param {R} route
 * @param {import("../saved/pending.js").Input<R>} input
 * @param {AbortSignal} signal
 */
export async function takeSeat(route, input, signal) {
  try {
    const { game, seat } = /** @type {Api.Seating} */ (await postAndSaveToken(route, input));
    if (!signal.aborted) navigate(links.game(game.id, seat));
  } catch (error) {
    // The game has started, so the form that would show this refusal is about to go.
    if (!isProblem(error, "game_full")) throw error;
    message.inform(t("lobby.too_late"));
  }
}

/**
 * Return the fields for the name and age of whoever takes a seat, with the token to send and a
 * function that reads the fields into a request's body.
 *
 * The age is not remembered, since a device may be shared.
 * @param {{isAnother?: boolean}} options `isAnother` is for a further person on this device, who
 *   plays as a guest.
 */
export function nameAndAgeFields({ isAnother = false } = {}) {
  const player = isAnother ? null : signedInPlayer();
  const rememberedName = isAnother ? "" : String(readSaved("name") ?? "");
  const name = h("input", {
    autocomplete: "nickname",
    value: player?.display_name ?? player?.name ?? rememberedName,
    readonly: Boolean(player),
  });
  if (!isAnother) name.addEventListener("input", () => writeSaved("name", name.value));
  const age = numberInput();
  return {
    element: h(
      "div",
      {},
      fieldPair(
        field(t(isAnother ? "who.their_name" : "who.name"), name),
        field(t(isAnother ? "who.their_age" : "who.age"), age),
      ),
      h("small", {}, t("who.age_help")),
    ),
    token: player?.token,
    // The service names a player's seat, since it knows their display name as it is now.
    body: () => ({
      name: (!player && name.value.trim()) || null,
      age: readWholeNumber(age, "age"),
    }),
  };
}
