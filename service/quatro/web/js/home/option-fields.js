/** @file This module builds the fields for a game's options: its length, scoring and clock. */

import { field, numberInput, readWholeNumber, select } from "../ui/forms.js";
import { formatDuration, t } from "../words/words.js";

const DEFAULT_TARGET_SCORES = { wins: "3", tiles: "50" };

/**
 * Return a select of the times for a turn, in which zero stands for no clock.
 * @type {(seconds: number[], chosen: number) => HTMLSelectElement}
 */
export function clockSelect(seconds, chosen) {
  return select(
    seconds.map((each) => [each, each ? formatDuration(each) : t("new.no_clock")]),
    chosen,
  );
}

/** Return the fields for a game's options, and a function that reads them into a request's body. */
export function gameOptionFields(turnSeconds = 0) {
  /** @type {[number, string][]} */
  const roundChoices = [1, 3, 5].map((count) => [count, t("options.rounds", { count })]);
  const length = select([...roundChoices, ["target", t("new.to_target")]], 1);
  const scoring = select(
    [
      ["wins", t("new.scoring.wins")],
      ["tiles", t("new.scoring.tiles")],
    ],
    "wins",
  );
  const target = numberInput(DEFAULT_TARGET_SCORES.wins);
  const clock = clockSelect([0, 15, 60, 300, 86400], turnSeconds);
  const scoringField = field(t("new.scoring"), scoring, t("rules.scoring.wins"));
  const targetField = field(t("field.target_score"), target, t("new.target_help"));
  const chosenScoring = () =>
    length.value !== "1" && scoring.value === "tiles" ? "tiles" : "wins";

  function showRelevantFields() {
    scoringField.hidden = length.value === "1";
    targetField.hidden = length.value !== "target";
    scoringField.querySelector("small")?.replaceChildren(t(`rules.scoring.${chosenScoring()}`));
    // The default value shows only until something is typed.
    target.defaultValue = DEFAULT_TARGET_SCORES[chosenScoring()];
  }
  length.addEventListener("change", showRelevantFields);
  scoring.addEventListener("change", showRelevantFields);
  showRelevantFields();

  function body() {
    const hasTarget = length.value === "target";
    return {
      rounds: hasTarget ? null : Number(length.value),
      target_score: hasTarget ? (readWholeNumber(target, "target_score") ?? 0) : null,
      scoring: /** @type {"wins" | "tiles"} */ (chosenScoring()),
      turn_seconds: Number(clock.value) || null,
    };
  }

  const lengthField = field(t("new.length"), length, t("new.length_help"));
  return {
    elements: [
      lengthField,
      scoringField,
      targetField,
      field(t("new.clock"), clock, t("new.clock_help")),
    ],
    body,
  };
}
