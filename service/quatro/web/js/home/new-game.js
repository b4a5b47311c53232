// The form for a new game.

import { sit, whoFields } from "../game/sit.js";
import { checkbox, field, form, numberSelect, select } from "../ui/forms.js";
import { foldout, stack } from "../ui/parts.js";
import { levelChoices, LEVELS } from "../words/names.js";
import { t } from "../words/words.js";
import { termsFields } from "./terms-fields.js";

/** @param {AbortSignal} signal */
export function newGameForm(signal) {
  const who = whoFields();
  const against = select([...levelChoices(), ["friends", t("new.friends")]], "casual");
  const players = numberSelect([2, 3, 4], 2);
  const listed = checkbox();
  const listing = field(t("new.listed"), listed, t("new.listed_help"));
  const terms = termsFields();

  // A game against bots has no seat to offer.
  const showListing = () => (listing.hidden = against.value !== "friends");
  against.addEventListener("change", showListing);
  showListing();

  function start() {
    const seats = Number(players.value);
    const level = LEVELS.find((each) => each === against.value);
    const body = {
      ...who.body(),
      ...terms.body(),
      players: seats,
      bots: level ? Array(seats - 1).fill(level) : [],
      public: !level && listed.checked,
    };
    return sit("/v1/games", { body, token: who.token }, signal);
  }

  return form(
    t("new.start"),
    start,
    who.element,
    field(t("new.against"), against),
    listing,
    foldout(t("new.more"), stack(field(t("players"), players), terms.elements)),
  );
}
