/**
 * @file This module follows a signed-in player's notices on every screen: challenges, games that
 * start, and news.
 */

import { isProblem } from "../../sdk/src/live/connection.js";
import { joinSentences } from "../../sdk/src/words/words.js";
import { api, connection } from "../api.js";
import { waitUntilEndingSeen } from "../game/between-games.js";
import { MAX_PAGE_SIZE } from "../live/pages.js";
import { watchOfferedGames } from "../live/rematch-offers.js";
import { watchedGames } from "../live/watched-games.js";
import { signedInPlayer } from "../saved/account.js";
import { readSaved, writeSaved } from "../saved/storage.js";
import { currentAddress, links, navigate } from "../ui/links.js";
import { message } from "../ui/message.js";
import { t } from "../words/words.js";
import { gameAlerts, hasShortClock } from "./game-alerts.js";
import { loadNews, recheckInvitations, saveNews } from "./news.js";

/** @import { Account } from "../saved/account.js" */

const FULL_PAGE = { limit: MAX_PAGE_SIZE };

let inboxController = new AbortController();

/**
 * Stop following any earlier player's notices, and follow those of the player who is signed in, if
 * any.
 */
export function restartInbox() {
  inboxController.abort();
  inboxController = new AbortController();
  gameAlerts.clearPlayer();
  const player = signedInPlayer();
  if (!player) return;
  recheckInvitations(player, inboxController.signal).catch(() => null);
  followNotices(player, inboxController.signal).catch((error) => {
    // A refused token signs the player out, which has a message of its own.
    if (!isProblem(error, "unauthorized")) message.showError(error);
  });
}

/**
 * Poll the player's notices and act on each batch, until the signal aborts.
 * @type {(player: Account, signal: AbortSignal) => Promise<void>}
 */
async function followNotices(player, signal) {
  const { name, token } = player;
  let after = Number(readSaved(`notice:${name}`)) || 0;
  let isFirst = true;
  /** @param {import("../../sdk/src/live/connection.js").PollOptions} options */
  const fetchNotices = (options) => api(token).me.notices({ after, ...options });
  for (;;) {
    try {
      const { items } = await (isFirst
        ? fetchNotices({ signal })
        : connection.pollOnce(fetchNotices, signal));
      if (!isFirst && !items.length) continue;
      after = items.at(-1)?.id ?? after;
      watchOfferedGames(player, items);
      saveNews(player, items, after);
      // The player's lists of games may have changed, in a game that is not watched yet.
      if (!isFirst) watchedGames.news.fire();
      await refreshAlerts(player, isFirst ? [] : items, signal);
      isFirst = false;
    } catch (error) {
      if (!isProblem(error, "invalid_request") || after === 0) throw error;
      // A failover lost the last notices, so they are read again from the start.
      after = 0;
      isFirst = true;
    }
  }
}

/**
 * Bring the cards up to date after these notices, and go to a tournament game that has just
 * started.
 *
 * A notice says only that something changed, so the player's invitations and games are read afresh.
 * @type {(player: Account, notices: Api.Notice[], signal: AbortSignal) => Promise<void>}
 */
async function refreshAlerts(player, notices, signal) {
  const { token } = player;
  const [invitations, ownGames] = await Promise.all([
    api(token).me.invitations({ ...FULL_PAGE, signal }),
    api(token).me.games({ ...FULL_PAGE, signal }),
  ]);
  for (const { id } of ownGames.items) watchedGames.watch(id, token);
  const playing = ownGames.items.filter(({ status }) => status === "playing");
  /** @param {Api.Game} game */
  const hasJustStarted = ({ id }) =>
    notices.some(({ type, game }) => type === "game_started" && game === id);
  const isInOwnGame =
    currentAddress().name === "game" && playing.some(({ id }) => id === currentAddress().subject);
  const newGame = connection.tab.isChosen && claimNewTournamentGame(player, playing);
  if (newGame && !isInOwnGame) goToTournamentGame(newGame);
  gameAlerts.update("player", {
    invitations: invitations.items,
    playing,
    started: playing.filter(
      (game) => game.tournament || hasShortClock(game) || hasJustStarted(game),
    ),
  });
  loadNews(player, signal).catch(() => null);
}

/**
 * Return a tournament game to which the player has not been taken yet, and record all of them as
 * seen.
 *
 * A player is taken to a game once, even if it started while the page was closed. If several start
 * together, the others get a card.
 * @type {(player: Account, playing: Api.Game[]) => Api.Game | undefined}
 */
function claimNewTournamentGame({ name }, playing) {
  const games = playing.filter(({ tournament }) => tournament);
  const knownIds = readSaved(`called:${name}`) ?? [];
  const newGame = games.find(({ id }) => !knownIds.includes(id));
  const ids = games.map(({ id }) => id);
  if (newGame) writeSaved(`called:${name}`, ids);
  return newGame;
}

/**
 * Go to a tournament game once the last game's ending has been seen, and say why the screen
 * changed.
 * @param {Api.Game} game
 */
async function goToTournamentGame(game) {
  const lastResult = await waitUntilEndingSeen(game);
  if (lastResult === null) return;
  const arrived = new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
  navigate(links.game(game.id, game.you));
  await arrived;
  message.inform(joinSentences(t("inbox.tournament_game"), lastResult));
}
