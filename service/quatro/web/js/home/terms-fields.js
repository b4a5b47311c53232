// The fields for a game's length, scoring and clock.

import { field, numberInput, select, wholeNumber } from "../ui/forms.js";
import { duration, t } from "../words/words.js";

const TARGETS = { wins: "3", tiles: "50" };

/** @type {(seconds: number[], chosen: number) => HTMLSelectElement} Zero stands for no clock. */
export function clockSelect(seconds, chosen) {
  return select(
    seconds.map((each) => [each, each ? duration(each) : t("new.no_clock")]),
    chosen,
  );
}

export function termsFields(turnSeconds = 0) {
  /** @type {[number, string][]} */
  const counts = [1, 3, 5].map((count) => [count, t("terms.rounds", { count })]);
  const length = select([...counts, ["target", t("new.to_target")]], 1);
  const scoring = select(
    [
      ["wins", t("new.scoring.wins")],
      ["tiles", t("new.scoring.tiles")],
    ],
    "wins",
  );
  const target = numberInput(TARGETS.wins);
  const clock = clockSelect([0, 15, 60, 300, 86400], turnSeconds);
  const scoringField = field(t("new.scoring"), scoring, t("rules.scoring.wins"));
  const targetField = field(t("field.target_score"), target, t("new.target_help"));
  const chosenScoring = () =>
    length.value !== "1" && scoring.value === "tiles" ? "tiles" : "wins";

  function showWhatApplies() {
    scoringField.hidden = length.value === "1";
    targetField.hidden = length.value !== "target";
    scoringField.querySelector("small")?.replaceChildren(t(`rules.scoring.${chosenScoring()}`));
    target.defaultValue = TARGETS[chosenScoring()]; // it shows until something is typed
  }
  length.addEventListener("change", showWhatApplies);
  scoring.addEventListener("change", showWhatApplies);
  showWhatApplies();

  function body() {
    const hasTarget = length.value === "target";
    return {
      rounds: hasTarget ? null : Number(length.value),
      target_score: hasTarget ? (wholeNumber(target, "target_score") ?? 0) : null,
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
