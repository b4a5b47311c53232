// Entering, withdrawing, starting and cancelling.

import { post, remove } from "../api.js";
import { me } from "../saved/account.js";
import { field, form, select } from "../ui/forms.js";
import { links } from "../ui/links.js";
import { button, foldout, linkButton } from "../ui/parts.js";
import { t } from "../words/words.js";

/** @typedef {(changed: Api.Tournament) => void} Draw */

/** @param {Api.Tournament} tournament */
const ownStanding = ({ standings }) => standings.find(({ name }) => name === me()?.name);

/** @param {Api.Tournament} tournament */
const isInvited = ({ options: { invite }, organiser }) =>
  !invite || [organiser, ...invite].includes(me()?.name ?? "");

/** @param {Api.Tournament} tournament */
const isOn = ({ status }) => status === "open" || status === "playing";

/**
 * What the reader's part in it is.
 * @param {Api.Tournament} tournament
 */
export function ownPart(tournament) {
  const own = ownStanding(tournament);
  if (!isOn(tournament)) return "";
  if (own) return t(own.withdrawn ? "tournament.you_withdrew" : "tournament.you_entered");
  if (tournament.status !== "open") return "";
  if (tournament.organiser === me()?.name) return t("tournament.you_organise");
  return tournament.options.invite && isInvited(tournament) ? t("tournament.you_are_invited") : "";
}

/** @type {(tournament: Api.Tournament, games: Api.TournamentGame[]) => string} */
export function ownBye({ status, round }, games) {
  const bye = games.find((each) => each.round === round && each.ending === "bye");
  return status === "playing" && bye && bye.names[0] === me()?.name ? t("tournament.your_bye") : "";
}

/**
 * @type {(tournament: Api.Tournament, draw: Draw, signal: AbortSignal) =>
 *   import("../ui/dom.js").Child}
 */
export function controls(tournament, draw, signal) {
  const { id, status, organiser } = tournament;
  const player = me();
  if (!player) {
    return (
      status === "open" &&
      linkButton(t("tournament.sign_in"), links.account(links.tournament(id)), "primary")
    );
  }
  const request = { path: { id }, token: player.token, signal };
  const enter = async () => draw(await post("/v1/tournaments/{id}/entries", request));
  const own = ownStanding(tournament);
  const start = async () => {
    if (own || confirm(t("tournament.confirm_start"))) {
      draw(await post("/v1/tournaments/{id}/start", request));
    }
  };
  const cancel = async () => {
    if (confirm(t("tournament.confirm_cancel"))) {
      draw(await post("/v1/tournaments/{id}/cancel", request));
    }
  };
  const mayEnter = status === "open" && !own && isInvited(tournament);
  const isOrganiser = organiser === player.name;
  return [
    mayEnter && button(t("tournament.enter"), enter, "primary"),
    // In the place of Enter, so that a double click does not land on Start.
    isOn(tournament) &&
      own &&
      !own.withdrawn &&
      button(t("tournament.withdraw"), () => withdraw(tournament, own.name, draw, signal)),
    status === "open" && isOrganiser && button(t("tournament.start"), start, "primary"),
    isOn(tournament) && isOrganiser && button(t("tournament.cancel"), cancel),
  ];
}

/**
 * For the organiser. The standings move too much to have a button in each row.
 * @type {(tournament: Api.Tournament, draw: Draw, signal: AbortSignal) => HTMLElement | null}
 */
export function removalForm(tournament, draw, signal) {
  const names = removable(tournament);
  if (!names.length) return null;
  const choice = select(names.map((name) => [name, name]));
  const submit = () => withdraw(tournament, choice.value, draw, signal);
  const asking = form(t("tournament.remove"), submit, field(t("tournament.whom"), choice));
  return foldout(t("tournament.removal"), asking, "panel");
}

/** @param {Api.Tournament} tournament */
export function removable(tournament) {
  const { standings, organiser } = tournament;
  if (!isOn(tournament) || organiser !== me()?.name) return [];
  const others = standings.filter(
    ({ name, bot, withdrawn }) => !bot && !withdrawn && name !== organiser,
  );
  return others.map(({ name }) => name).sort();
}

/**
 * @type {(tournament: Api.Tournament, name: string, draw: Draw, signal: AbortSignal) =>
 *   Promise<void>}
 */
async function withdraw({ id, status }, name, draw, signal) {
  const isOwn = name === me()?.name;
  const question = isOwn
    ? t(status === "open" ? "tournament.confirm_leave" : "tournament.confirm_withdraw")
    : t("tournament.confirm_remove", { name });
  if (!confirm(question)) return;
  const request = { path: { id, name }, token: me()?.token, signal };
  draw(await remove("/v1/tournaments/{id}/entries/{name}", request));
}
