// Taking a seat, in whatever way.

import { isProblem } from "../api.js";
import { me } from "../saved/account.js";
import { postSurely } from "../saved/pending.js";
import { read, write } from "../saved/storage.js";
import { h } from "../ui/dom.js";
import { field, numberInput, pair, wholeNumber } from "../ui/forms.js";
import { go, links } from "../ui/links.js";
import { inform } from "../ui/notice.js";
import { t } from "../words/words.js";

/**
 * Goes to the game, unless the person has gone elsewhere meanwhile.
 * @template {import("../saved/pending.js").SeatingRoute} R
 * @param {R} route
 * @param {Api.Input<"post", R> & {token?: string}} input
 * @param {AbortSignal} signal
 */
export async function sit(route, input, signal) {
  try {
    const { game, seat } = /** @type {Api.Seating} */ (await postSurely(route, input));
    if (!signal.aborted) go(links.game(game.id, seat));
  } catch (error) {
    // The game has started, so the form that would show this refusal is about to go.
    if (!isProblem(error, "game_full")) throw error;
    inform(t("lobby.too_late"));
  }
}

/**
 * The name and the age of whoever sits down. The age is not remembered, since a device is shared.
 * @param {{isAnother?: boolean}} options Someone else on this device, who plays as a guest.
 */
export function whoFields({ isAnother = false } = {}) {
  const player = isAnother ? null : me();
  const remembered = isAnother ? "" : String(read("name") ?? "");
  const name = h("input", {
    autocomplete: "nickname",
    value: player?.name ?? remembered,
    readonly: Boolean(player),
  });
  if (!isAnother) name.addEventListener("input", () => write("name", name.value));
  const age = numberInput();
  return {
    element: h(
      "div",
      {},
      pair(
        field(t(isAnother ? "who.their_name" : "who.name"), name),
        field(t(isAnother ? "who.their_age" : "who.age"), age),
      ),
      h("small", {}, t("who.age_help")),
    ),
    token: player?.token,
    body: () => ({ name: name.value.trim() || null, age: wholeNumber(age, "age") }),
  };
}
