/** @file This module builds the form for a new tournament. */

import { isProblem } from "../../sdk/src/live/connection.js";
import { h } from "../../sdk/src/ui/dom.js";
import { softText } from "../../sdk/src/ui/parts.js";
import { api } from "../api.js";
import { clockSelect } from "../home/option-fields.js";
import { signedInPlayer } from "../saved/account.js";
import {
  checkbox,
  field,
  fieldPair,
  form,
  numberInput,
  numberSelect,
  plainInput,
  readWholeNumber,
  select,
} from "../ui/forms.js";
import { links, navigate } from "../ui/links.js";
import { foldout, linkButton, stack } from "../ui/parts.js";
import { BOT_LEVELS } from "../words/names.js";
import { formatDuration, t } from "../words/words.js";
import { SYSTEMS } from "./systems.js";

/**
 * Return the form that creates a tournament and goes to it, or a link to sign in if no one is
 * signed in.
 * @param {AbortSignal} signal
 */
export function newTournamentForm(signal) {
  const token = signedInPlayer()?.token;
  if (!token) {
    return [
      softText(t("tournaments.needs_account")),
      linkButton(t("seek.sign_in"), links.account(links.tournaments)),
    ];
  }
  const name = h("input", { autocomplete: "off" });
  const system = select(Object.entries(SYSTEMS).map(([value, { nameKey }]) => [value, t(nameKey)]));
  const chosenSystem = () => /** @type {Api.System} */ (system.value);
  const takesRounds = () => SYSTEMS[chosenSystem()].takesRounds;
  const rounds = numberInput();
  const roundsField = field(t("field.rounds"), rounds, t("tournaments.rounds_help"));
  const games = numberSelect([1, 2, 4, 10], 2);
  const clock = clockSelect([15, 30, 60, 300], 60);
  const pauseSeconds = select(
    [0, 10, 60, 300].map((each) => [each, each ? formatDuration(each) : t("tournaments.no_pause")]),
    10,
  );
  const bots = BOT_LEVELS.map((level) => ({ level, box: checkbox() }));
  const invite = plainInput();
  const listed = checkbox();

  const updateRoundsField = () => (roundsField.hidden = !takesRounds());
  system.addEventListener("change", updateRoundsField);
  updateRoundsField();

  async function create() {
    const names = invite.value.split(/[\s,;]+/).filter(Boolean);
    const { id } = await api(token)
      .tournaments.create({
        name: name.value.trim(),
        system: chosenSystem(),
        rounds: takesRounds() ? readWholeNumber(rounds, "rounds") : null,
        games: Number(games.value),
        turn_seconds: Number(clock.value),
        pause_seconds: Number(pauseSeconds.value),
        bots: bots.filter(({ box }) => box.checked).map(({ level }) => level),
        invite: names.length ? names : null,
        public: listed.checked,
        signal,
      })
      .catch((error) => {
        // A fault gives only an index, as in `invite[2]`, so the name is added for the explanation.
        const indexMatch =
          isProblem(error, "invalid_request") &&
          error.params.faults?.at(-1)?.field.match(/^invite\[(\d+)/);
        if (indexMatch) error.params.name = names[Number(indexMatch[1])];
        throw error;
      });
    navigate(links.tournament(id));
  }

  return form(
    t("tournaments.create"),
    create,
    field(t("tournaments.name"), name),
    field(t("tournaments.system"), system, t("tournaments.system_help")),
    roundsField,
    field(t("field.invite"), invite, t("tournaments.invite_help")),
    field(t("tournaments.listed"), listed, t("tournaments.listed_help")),
    h(
      "fieldset",
      {},
      h("legend", {}, t("tournaments.bots")),
      bots.map(({ level, box }) => field(t(`level.${level}`), box)),
    ),
    foldout(
      t("tournaments.more"),
      stack(
        fieldPair(field(t("tournaments.games"), games), field(t("new.clock"), clock)),
        field(t("tournaments.pause"), pauseSeconds),
      ),
    ),
  );
}
