// The cards that tell of a tournament, or of a challenge that came to nothing. Their notices are
// saved until they are dealt with, so that closing the page loses none.

import { get, isProblem } from "../api.js";
import { me } from "../saved/account.js";
import { entries, erase, read, write } from "../saved/storage.js";
import { drawCard } from "../ui/cards.js";
import { here, links } from "../ui/links.js";
import { button, linkButton } from "../ui/parts.js";
import { isolated } from "../words/names.js";
import { list, t } from "../words/words.js";
import { calls } from "./calls.js";

/**
 * @import { Account } from "../saved/account.js"
 * @typedef {() => {text: string, detail?: string, link?: HTMLElement}} Story In today's language.
 */

const TYPES = ["invitation_ended", "tournament_invited", "tournament_finished"];
const MOST_KEPT = 20;

/** @type {Map<string, Story>} */
const stories = new Map();

/** @param {Api.Notice} notice */
const subjectOf = ({ game, tournament }) => game ?? tournament ?? "";

/** @param {Api.Notice} notice */
const keyOf = (notice) => `news:${me()?.name}:${subjectOf(notice)}`;

/** @param {Api.Notice} notice */
const storyKey = (notice) => `${keyOf(notice)}:${notice.type}`;

/** @type {() => Api.Notice[]} Newest first. */
function saved() {
  const notices = me() ? entries(`news:${me()?.name}:`).flatMap(([, each]) => each ?? []) : [];
  return notices.sort((one, other) => other.id - one.id);
}

/**
 * Saves those that no tab has had, and how far they go.
 * @type {(player: Account, notices: Api.Notice[], last: number) => void}
 */
export function keepNews({ name }, notices, last) {
  const had = read(`notice:${name}`);
  for (const notice of notices.filter(({ type }) => TYPES.includes(type))) {
    // To a browser that has just signed in, only an invitation is still news.
    const isNew = had === null ? notice.type === "tournament_invited" : notice.id > had;
    if (isNew) write(keyOf(notice), notice);
  }
  write(`notice:${name}`, last);
  for (const notice of saved().slice(MOST_KEPT)) erase(keyOf(notice));
}

/**
 * Finds out what the saved notices are about. One that fails is tried again the next time.
 * @type {(player: Account, signal: AbortSignal) => Promise<void>}
 */
export async function readNews(player, signal) {
  for (const notice of saved().filter((each) => !stories.has(storyKey(each)))) {
    try {
      const story = await (notice.game ? ofChallenge : ofTournament)(notice, player, signal);
      if (story) stories.set(storyKey(notice), story);
      else erase(keyOf(notice));
    } catch (error) {
      signal.throwIfAborted();
      if (isProblem(error, "not_found")) erase(keyOf(notice));
    }
  }
  drawCard();
}

// Another tab has closed a card.
addEventListener("storage", ({ key }) => key?.startsWith("quatro:news:") && drawCard());

/** @type {() => import("../ui/cards.js").Card | undefined} */
export function newsCard() {
  // A subject's own screen tells the same.
  erase(`news:${me()?.name}:${here().subject}`);
  // On the clock, all that matters is that this game's tournament was cancelled.
  const game = calls.onTheClock;
  const notice = saved().find(
    (each) => stories.has(storyKey(each)) && (!game || game.tournament === subjectOf(each)),
  );
  const story = notice && stories.get(storyKey(notice));
  if (!story) return;
  const { link, ...words } = story();
  const close = button(t("close"), () => {
    erase(keyOf(notice));
    drawCard();
  });
  return { ...words, key: storyKey(notice), buttons: link ? [link, close] : [close] };
}

/** @typedef {(notice: Api.Notice, me: Account, signal: AbortSignal) => Promise<Story | null>} Teller */

/** @type {Teller} */
async function ofTournament(notice, { name: own }, signal) {
  const id = subjectOf(notice);
  const { status, standings, ...tournament } = await get("/v1/tournaments/{id}", {
    path: { id },
    signal,
  });
  const values = { name: isolated(tournament.name), organiser: isolated(tournament.organiser) };
  /** @param {"open" | "inbox.see_results"} label */
  const link = (label) => linkButton(t(label), links.tournament(id), "primary");
  if (notice.type === "tournament_invited") {
    if (status !== "open" || standings.some(({ name }) => name === own)) return null;
    return () => ({ text: t("inbox.tournament_invited", values), link: link("open") });
  }
  if (status !== "cancelled") {
    return () => ({ text: t("inbox.tournament_over", values), link: link("inbox.see_results") });
  }
  return () => ({
    text: t("inbox.tournament_cancelled", values),
    detail: calls.onTheClock && t("inbox.does_not_count"),
  });
}

/** @type {Teller} */
async function ofChallenge(notice, { name: own }, signal) {
  const path = { id: subjectOf(notice) };
  const { game, events } = await get("/v1/games/{id}/events", { path, signal });
  // Once it is over, a game no longer says who was awaited, nor who sat where.
  const query = { version: game.version - 1 };
  const { seats, invited } = await get("/v1/games/{id}", { path, query, signal });
  const host = seats[0].name;
  const leaver = events.find((event) => event.type === "left")?.seat;
  const endedBy =
    events.find((event) => event.type === "declined")?.name ??
    seats.find(({ seat }) => seat === leaver)?.name;
  if (endedBy === own) return null;
  if (host !== own) {
    const key = endedBy ? "inbox.challenge_ended" : "inbox.challenge_lapsed";
    return () => ({ text: t(key, { name: isolated(host) }) });
  }
  if (endedBy) return () => ({ text: t("inbox.declined", { name: isolated(endedBy) }) });
  return () => ({
    text: t("inbox.unanswered", { names: list(invited.map(isolated)), count: invited.length }),
  });
}
