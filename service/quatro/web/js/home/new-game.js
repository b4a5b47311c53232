/** @file This module builds the form for a new game. */

import { nameAndAgeFields, takeSeat } from "../game/take-seat.js";
import { checkbox, field, form, numberSelect, select } from "../ui/forms.js";
import { foldout, stack } from "../ui/parts.js";
import { BOT_LEVELS, botLevelChoices } from "../words/names.js";
import { t } from "../words/words.js";
import { gameOptionFields } from "./option-fields.js";

/** @param {AbortSignal} signal */
export function newGameForm(signal) {
  const nameAndAge = nameAndAgeFields();
  const opponent = select([...botLevelChoices(), ["friends", t("new.friends")]], "casual");
  const players = numberSelect([2, 3, 4], 2);
  const listed = checkbox();
  const listedField = field(t("new.listed"), listed, t("new.listed_help"));
  const options = gameOptionFields();

  // A game against bots has no seat to offer.
  const updateListedField = () => (listedField.hidden = opponent.value !== "friends");
  opponent.addEventListener("change", updateListedField);
  updateListedField();

  function start() {
    const seatCount = Number(players.value);
    const level = BOT_LEVELS.find((each) => each === opponent.value);
    const body = {
      ...nameAndAge.body(),
      ...options.body(),
      players: seatCount,
      bots: level ? Array(seatCount - 1).fill(level) : [],
      public: !level && listed.checked,
    };
    return takeSeat("/v1/games", { body, token: nameAndAge.token }, signal);
  }

  return form(
    t("new.start"),
    start,
    nameAndAge.element,
    field(t("new.against"), opponent),
    listedField,
    foldout(t("new.more"), stack(field(t("players"), players), options.elements)),
  );
}
