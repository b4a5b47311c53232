/**
 * @file This module builds the controls with which to enter, withdraw from, start and cancel a
 * tournament.
 */

import { withHandle } from "../../sdk/src/words/names.js";
import { api } from "../api.js";
import { signedInPlayer } from "../saved/account.js";
import { field, form, select } from "../ui/forms.js";
import { links } from "../ui/links.js";
import { button, foldout, linkButton } from "../ui/parts.js";
import { t } from "../words/words.js";

/** @typedef {(changed: Api.Tournament) => void} OnChange */

/**
 * Return the signed-in player's row of the standings, if they have entered.
 * @param {Api.Tournament} tournament
 */
const ownStanding = ({ standings }) =>
  standings.find(({ name }) => name === signedInPlayer()?.name);

/**
 * Return true if the tournament is open to all, or if the signed-in player is invited or organises
 * it. Whoever was removed is not allowed in again.
 * @param {Api.Tournament} tournament
 */
function isAllowedIn({ options: { invite }, organiser, barred }) {
  const name = signedInPlayer()?.name ?? "";
  return !barred.includes(name) && (!invite || [organiser, ...invite].includes(name));
}

/**
 * Return the sentences that tell an entrant who was withdrawn why they are out.
 * @param {Api.Standing} standing
 */
export const describeOwnExit = ({ removed }) =>
  t(removed ? "tournament.you_were_removed" : "tournament.you_withdrew");

/** @param {Api.Tournament} tournament */
const isUnfinished = ({ status }) => status === "open" || status === "playing";

/**
 * Return a sentence on the viewer's part in an unfinished tournament, such as entrant or organiser,
 * or "".
 * @param {Api.Tournament} tournament
 */
export function describeOwnRole(tournament) {
  const own = ownStanding(tournament);
  if (!isUnfinished(tournament)) return "";
  if (own) return own.withdrawn ? describeOwnExit(own) : t("tournament.you_entered");
  if (tournament.barred.includes(signedInPlayer()?.name ?? ""))
    return t("tournament.you_were_removed");
  if (tournament.status !== "open") return "";
  if (tournament.organiser === signedInPlayer()?.name) return t("tournament.you_organise");
  return tournament.options.invite && isAllowedIn(tournament)
    ? t("tournament.you_are_invited")
    : "";
}

/**
 * Return a sentence that says that the viewer sits this round out, or "" if they do not.
 * @type {(tournament: Api.Tournament, games: Api.TournamentGame[]) => string}
 */
export function describeOwnBye({ status, round }, games) {
  const bye = games.find((each) => each.round === round && each.ending === "bye");
  return status === "playing" && bye && bye.names[0] === signedInPlayer()?.name
    ? t("tournament.your_bye")
    : "";
}

/**
 * Return the buttons that the viewer may use. Each passes the changed tournament to `onChange`.
 * @type {(tournament: Api.Tournament, onChange: OnChange, signal: AbortSignal) =>
 *   import("../../sdk/src/ui/dom.js").Child}
 */
export function tournamentButtons(tournament, onChange, signal) {
  const { id, status, organiser } = tournament;
  const player = signedInPlayer();
  if (!player) {
    return (
      status === "open" &&
      linkButton(t("tournament.sign_in"), links.account(links.tournament(id)), "primary")
    );
  }
  const { tournaments } = api(player.token);
  const enter = async () => onChange(await tournaments.enter(id, { signal }));
  const own = ownStanding(tournament);
  const start = async () => {
    if (own || confirm(t("tournament.confirm_start"))) {
      onChange(await tournaments.start(id, { signal }));
    }
  };
  const cancel = async () => {
    if (confirm(t("tournament.confirm_cancel"))) {
      onChange(await tournaments.cancel(id, { signal }));
    }
  };
  const mayEnter = status === "open" && !own && isAllowedIn(tournament);
  const isOrganiser = organiser === player.name;
  return [
    mayEnter && button(t("tournament.enter"), enter, "primary"),
    // Withdraw takes the place of Enter, so that a double click does not land on Start.
    isUnfinished(tournament) &&
      own &&
      !own.withdrawn &&
      button(t("tournament.withdraw"), () =>
        confirmAndWithdraw(tournament, own.name, onChange, signal),
      ),
    status === "open" && isOrganiser && button(t("tournament.start"), start, "primary"),
    isUnfinished(tournament) && isOrganiser && button(t("tournament.cancel"), cancel),
  ];
}

/**
 * Return the form with which the organiser removes an entrant, or null if the viewer can remove no
 * one.
 *
 * The standings move too much to have a button in each row.
 * @type {(tournament: Api.Tournament, onChange: OnChange, signal: AbortSignal) =>
 *   HTMLElement | null}
 */
export function removalForm(tournament, onChange, signal) {
  const names = removableNames(tournament);
  if (!names.length) return null;
  const shown = new Map(tournament.standings.map((each) => [each.name, each.display_name]));
  const choice = select(names.map((name) => [name, withHandle(name, shown.get(name))]));
  const submit = () => confirmAndWithdraw(tournament, choice.value, onChange, signal);
  const removeForm = form(t("tournament.remove"), submit, field(t("tournament.whom"), choice));
  return foldout(t("tournament.removal"), removeForm, "panel");
}

/**
 * Return the sorted names of the entrants whom the viewer, as the organiser, may remove.
 * @param {Api.Tournament} tournament
 */
export function removableNames(tournament) {
  const { standings, organiser } = tournament;
  if (!isUnfinished(tournament) || organiser !== signedInPlayer()?.name) return [];
  const others = standings.filter(
    ({ name, bot, withdrawn }) => !bot && !withdrawn && name !== organiser,
  );
  return others.map(({ name }) => name).sort();
}

/**
 * Ask for confirmation, and then withdraw the named entrant, who may be the viewer.
 * @type {(tournament: Api.Tournament, name: string, onChange: OnChange, signal: AbortSignal) =>
 *   Promise<void>}
 */
async function confirmAndWithdraw({ id, status, standings }, name, onChange, signal) {
  const isOwn = name === signedInPlayer()?.name;
  const shown = standings.find((each) => each.name === name)?.display_name;
  const question = isOwn
    ? t(status === "open" ? "tournament.confirm_leave" : "tournament.confirm_withdraw")
    : t("tournament.confirm_remove", { name: withHandle(name, shown) });
  if (!confirm(question)) return;
  onChange(await api(signedInPlayer()?.token).tournaments.withdraw(id, name, { signal }));
}
