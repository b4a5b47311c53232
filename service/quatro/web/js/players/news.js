/**
 * @file This module makes the cards that tell of a tournament, or of a challenge that came to
 * nothing.
 *
 * Their notices are saved until the player has dealt with them, so that closing the page loses
 * none.
 */

import { isProblem } from "../../sdk/src/live/connection.js";
import { inlineName } from "../../sdk/src/words/names.js";
import { api, connection } from "../api.js";
import { signedInPlayer } from "../saved/account.js";
import { eraseSaved, readSaved, savedEntries, writeSaved } from "../saved/storage.js";
import { drawCard } from "../ui/cards.js";
import { currentAddress, links } from "../ui/links.js";
import { button, linkButton } from "../ui/parts.js";
import { hostName, inlineHandle } from "../words/names.js";
import { formatList, t } from "../words/words.js";
import { fetchDisplayNames } from "./display-names.js";
import { gameAlerts } from "./game-alerts.js";

/**
 * @import { Account } from "../saved/account.js"
 * @typedef {() => {text: string, detail?: string, link?: HTMLElement}} NewsWriter A NewsWriter
 *   words a card when it is drawn, so that the card is in the current language.
 */

const NEWS_TYPES = [
  "invitation_ended",
  "tournament_invited",
  "tournament_finished",
  "tournament_removed",
];
const MAX_SAVED_NOTICES = 20;
const RECHECK_SECONDS = 4;

/**
 * The writer for each saved notice whose game or tournament has been read.
 * @type {Map<string, NewsWriter>}
 */
const writers = new Map();

/**
 * Return the id of the game or the tournament that a notice is about.
 * @param {Api.Notice} notice
 */
const subjectOf = ({ game, tournament }) => game ?? tournament ?? "";

/**
 * Return the key under which a notice is saved. A later notice on the same subject replaces it.
 * @param {Api.Notice} notice
 */
const storageKey = (notice) => `news:${signedInPlayer()?.name}:${subjectOf(notice)}`;

/** @param {Api.Notice} notice */
const writerKey = (notice) => `${storageKey(notice)}:${notice.type}`;

/**
 * Return the signed-in player's saved notices, newest first.
 * @type {() => Api.Notice[]}
 */
function savedNotices() {
  const notices = signedInPlayer()
    ? savedEntries(`news:${signedInPlayer()?.name}:`).flatMap(([, each]) => each ?? [])
    : [];
  return notices.sort((one, other) => other.id - one.id);
}

/**
 * Save the notices that are news and that no tab has had, and the id of the last notice read.
 * @type {(player: Account, notices: Api.Notice[], lastId: number) => void}
 */
export function saveNews({ name }, notices, lastId) {
  const savedLastId = readSaved(`notice:${name}`);
  for (const notice of notices.filter(({ type }) => NEWS_TYPES.includes(type))) {
    // To a browser that has just signed in, only an invitation is still news.
    const isNew =
      savedLastId === null ? notice.type === "tournament_invited" : notice.id > savedLastId;
    if (isNew) writeSaved(storageKey(notice), notice);
  }
  writeSaved(`notice:${name}`, lastId);
  for (const notice of savedNotices().slice(MAX_SAVED_NOTICES)) eraseSaved(storageKey(notice));
}

/**
 * Read the game or tournament of each saved notice, so that its card can be drawn.
 *
 * A notice that no longer matters is erased, and one whose read fails is tried again at the next
 * call.
 * @type {(player: Account, signal: AbortSignal) => Promise<void>}
 */
export async function loadNews(player, signal) {
  const isUnread = (/** @type {Api.Notice} */ notice) => !writers.has(writerKey(notice));
  await readSubjects(savedNotices().filter(isUnread), player, signal);
}

/**
 * Read the tournaments that the player is invited to every few seconds, until the signal aborts.
 *
 * No notice tells an invitee that a tournament has started or was cancelled without them.
 * @type {(player: Account, signal: AbortSignal) => Promise<void>}
 */
export async function recheckInvitations(player, signal) {
  for (;;) {
    await connection.pauseUntilVisible(RECHECK_SECONDS, signal);
    const invitations = savedNotices().filter(({ type }) => type === "tournament_invited");
    if (invitations.length) await readSubjects(invitations, player, signal);
  }
}

/** @type {(notices: Api.Notice[], player: Account, signal: AbortSignal) => Promise<void>} */
async function readSubjects(notices, player, signal) {
  for (const notice of notices) {
    try {
      const load = notice.game ? loadChallengeNews : loadTournamentNews;
      const writer = await load(notice, player, signal);
      if (writer) writers.set(writerKey(notice), writer);
      // A later notice on the same subject may have taken this one's place meanwhile.
      else if (readSaved(storageKey(notice))?.id === notice.id) eraseSaved(storageKey(notice));
    } catch (error) {
      signal.throwIfAborted();
      if (isProblem(error, "not_found")) eraseSaved(storageKey(notice));
    }
  }
  drawCard();
}

// A card that another tab has closed must go from this tab too.
addEventListener("storage", ({ key }) => {
  if (key?.startsWith("quatro:news:")) drawCard();
});

/**
 * Return the card for the newest saved notice that may be shown, if there is one.
 *
 * This also erases the notice about whatever is on the screen.
 * @type {() => import("../ui/cards.js").Card | undefined}
 */
export function newsCard() {
  // The screen of a game or a tournament tells the same as its card would.
  eraseSaved(`news:${signedInPlayer()?.name}:${currentAddress().subject}`);
  // While a short clock runs, the only news that matters is of this game's tournament.
  const game = gameAlerts.urgentGameOnScreen;
  const notice = savedNotices().find(
    (each) => writers.has(writerKey(each)) && (!game || game.tournament === subjectOf(each)),
  );
  const writer = notice && writers.get(writerKey(notice));
  if (!writer) return;
  const { link, ...texts } = writer();
  const close = button(t("close"), () => {
    eraseSaved(storageKey(notice));
    drawCard();
  });
  return { ...texts, key: writerKey(notice), buttons: link ? [link, close] : [close] };
}

/**
 * @typedef {(notice: Api.Notice, player: Account, signal: AbortSignal) =>
 *   Promise<NewsWriter | null>} NewsLoader
 */

/**
 * Return the writer for an invitation to a tournament, a removal from it or its end, or null if the
 * invitation is stale.
 * @type {NewsLoader}
 */
async function loadTournamentNews(notice, { name: ownName }, signal) {
  const id = subjectOf(notice);
  const { status, standings, ...tournament } = await api().tournaments.get(id, { signal });
  await fetchDisplayNames([tournament.organiser], signal);
  const values = {
    name: inlineName(tournament.name),
    organiser: inlineHandle(tournament.organiser),
  };
  /** @param {"open" | "inbox.see_results"} label */
  const link = (label) => linkButton(t(label), links.tournament(id), "primary");
  if (notice.type === "tournament_invited") {
    const answered = [...standings.map(({ name }) => name), ...tournament.barred];
    if (status !== "open" || answered.includes(ownName)) return null;
    return () => ({ text: t("inbox.tournament_invited", values), link: link("open") });
  }
  if (notice.type === "tournament_removed") {
    return () => ({ text: t("inbox.tournament_removed", values), link: link("open") });
  }
  if (status !== "cancelled") {
    return () => ({ text: t("inbox.tournament_over", values), link: link("inbox.see_results") });
  }
  return () => ({
    text: t("inbox.tournament_cancelled", values),
    detail: gameAlerts.urgentGameOnScreen && t("inbox.does_not_count"),
  });
}

/**
 * Return the writer for a challenge that ended unplayed, or null if this player ended it.
 * @type {NewsLoader}
 */
async function loadChallengeNews(notice, { name: ownName }, signal) {
  const id = subjectOf(notice);
  const { game, events } = await api().games.events(id, { signal });
  // Once it is over, a game no longer says who was awaited, nor who sat where.
  const version = game.version - 1;
  const { seats, invited } = await api().games.get(id, { version, signal });
  const leaverSeat = events.find((event) => event.type === "left")?.seat;
  const leaver = seats.find(({ seat }) => seat === leaverSeat);
  const decliner = events.find((event) => event.type === "declined")?.name;
  // Only the leaver's shown name is kept, which is not unique, so they are found by elimination.
  const others = [
    ...invited,
    ...seats.filter((each) => each !== leaver).map(({ player }) => player),
  ];
  if (decliner === ownName || (leaver && !others.includes(ownName))) return null;
  if (seats[0].player !== ownName) {
    const key = decliner || leaver ? "inbox.challenge_ended" : "inbox.challenge_lapsed";
    return () => ({ text: t(key, { name: hostName({ seats }) }) });
  }
  if (leaver) return () => ({ text: t("inbox.declined", { name: inlineName(leaver.name) }) });
  await fetchDisplayNames(decliner ? [decliner] : invited, signal);
  if (decliner) return () => ({ text: t("inbox.declined", { name: inlineHandle(decliner) }) });
  return () => ({
    text: t("inbox.unanswered", {
      names: formatList(invited.map((name) => inlineHandle(name))),
      count: invited.length,
    }),
  });
}
