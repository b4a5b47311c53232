// Entering, withdrawing, starting and cancelling.

import { post, remove } from "../api.js";
import { signedInPlayer } from "../saved/account.js";
import { field, form, select } from "../ui/forms.js";
import { links } from "../ui/links.js";
import { button, foldout, linkButton } from "../ui/parts.js";
import { t } from "../words/words.js";

/** @typedef {(changed: Api.Tournament) => void} OnChange */

/** @param {Api.Tournament} tournament */
const ownStanding = ({ standings }) =>
  standings.find(({ name }) => name === signedInPlayer()?.name);

/** @param {Api.Tournament} tournament */
const isAllowedIn = ({ options: { invite }, organiser }) =>
  !invite || [organiser, ...invite].includes(signedInPlayer()?.name ?? "");

/** @param {Api.Tournament} tournament */
const isUnfinished = ({ status }) => status === "open" || status === "playing";

/**
 * What the reader's part in it is.
 * @param {Api.Tournament} tournament
 */
export function describeOwnRole(tournament) {
  const own = ownStanding(tournament);
  if (!isUnfinished(tournament)) return "";
  if (own) return t(own.withdrawn ? "tournament.you_withdrew" : "tournament.you_entered");
  if (tournament.status !== "open") return "";
  if (tournament.organiser === signedInPlayer()?.name) return t("tournament.you_organise");
  return tournament.options.invite && isAllowedIn(tournament)
    ? t("tournament.you_are_invited")
    : "";
}

/** @type {(tournament: Api.Tournament, games: Api.TournamentGame[]) => string} */
export function describeOwnBye({ status, round }, games) {
  const bye = games.find((each) => each.round === round && each.ending === "bye");
  return status === "playing" && bye && bye.names[0] === signedInPlayer()?.name
    ? t("tournament.your_bye")
    : "";
}

/**
 * @type {(tournament: Api.Tournament, onChange: OnChange, signal: AbortSignal) =>
 *   import("../ui/dom.js").Child}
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
  const request = { path: { id }, token: player.token, signal };
  const enter = async () => onChange(await post("/v1/tournaments/{id}/entries", request));
  const own = ownStanding(tournament);
  const start = async () => {
    if (own || confirm(t("tournament.confirm_start"))) {
      onChange(await post("/v1/tournaments/{id}/start", request));
    }
  };
  const cancel = async () => {
    if (confirm(t("tournament.confirm_cancel"))) {
      onChange(await post("/v1/tournaments/{id}/cancel", request));
    }
  };
  const mayEnter = status === "open" && !own && isAllowedIn(tournament);
  const isOrganiser = organiser === player.name;
  return [
    mayEnter && button(t("tournament.enter"), enter, "primary"),
    // In the place of Enter, so that a double click does not land on Start.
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
 * For the organiser. The standings move too much to have a button in each row.
 * @type {(tournament: Api.Tournament, onChange: OnChange, signal: AbortSignal) => HTMLElement | null}
 */
export function removalForm(tournament, onChange, signal) {
  const names = removableNames(tournament);
  if (!names.length) return null;
  const choice = select(names.map((name) => [name, name]));
  const submit = () => confirmAndWithdraw(tournament, choice.value, onChange, signal);
  const removeForm = form(t("tournament.remove"), submit, field(t("tournament.whom"), choice));
  return foldout(t("tournament.removal"), removeForm, "panel");
}

/** @param {Api.Tournament} tournament */
export function removableNames(tournament) {
  const { standings, organiser } = tournament;
  if (!isUnfinished(tournament) || organiser !== signedInPlayer()?.name) return [];
  const others = standings.filter(
    ({ name, bot, withdrawn }) => !bot && !withdrawn && name !== organiser,
  );
  return others.map(({ name }) => name).sort();
}

/**
 * @type {(tournament: Api.Tournament, name: string, onChange: OnChange, signal: AbortSignal) =>
 *   Promise<void>}
 */
async function confirmAndWithdraw({ id, status }, name, onChange, signal) {
  const isOwn = name === signedInPlayer()?.name;
  const question = isOwn
    ? t(status === "open" ? "tournament.confirm_leave" : "tournament.confirm_withdraw")
    : t("tournament.confirm_remove", { name });
  if (!confirm(question)) return;
  const request = { path: { id, name }, token: signedInPlayer()?.token, signal };
  onChange(await remove("/v1/tournaments/{id}/entries/{name}", request));
}
