// A signed-in player's notices, on whatever screen: challenges, games that start, and news.

import { get, isProblem } from "../api.js";
import { afterTheEnding } from "../game/interval.js";
import { nextAnswer } from "../live/follow.js";
import { hasLine } from "../live/line.js";
import { LARGEST_PAGE } from "../live/pages.js";
import { me } from "../saved/account.js";
import { read, write } from "../saved/storage.js";
import { go, here, links } from "../ui/links.js";
import { inform, report } from "../ui/notice.js";
import { sentences, t } from "../words/words.js";
import { calls, isUrgent } from "./calls.js";
import { keepNews, readNews } from "./news.js";

/** @import { Account } from "../saved/account.js" */

const ALL = { limit: LARGEST_PAGE };

let running = new AbortController();

export function runInbox() {
  running.abort();
  running = new AbortController();
  calls.clear();
  const player = me();
  if (player) {
    follow(player, running.signal).catch(
      (error) => isProblem(error, "unauthorized") || report(error),
    );
  }
}

/** @type {(player: Account, signal: AbortSignal) => Promise<void>} */
async function follow(player, signal) {
  const { name, token } = player;
  let after = Number(read(`notice:${name}`)) || 0;
  let isFirst = true;
  /** @type {(wait: {}, sending: import("../api.js").Sending) => Promise<{items: Api.Notice[]}>} */
  const ask = (wait, sending) =>
    get("/v1/me/notices", { query: { after, ...wait }, token, ...sending });
  for (;;) {
    try {
      const { items } = await (isFirst ? ask({}, { signal }) : nextAnswer(ask, signal));
      if (!isFirst && !items.length) continue;
      after = items.at(-1)?.id ?? after;
      keepNews(player, items, after);
      await react(player, isFirst ? [] : items, signal);
      isFirst = false;
    } catch (error) {
      if (!isProblem(error, "invalid_request") || after === 0) throw error;
      // A failover lost the last notices.
      after = 0;
      isFirst = true;
    }
  }
}

/**
 * A notice says only that something changed, so what is open now is read afresh.
 * @type {(player: Account, notices: Api.Notice[], signal: AbortSignal) => Promise<void>}
 */
async function react(player, notices, signal) {
  const { token } = player;
  const [invitations, own] = await Promise.all([
    get("/v1/me/invitations", { query: ALL, token, signal }),
    get("/v1/me/games", { query: ALL, token, signal }),
  ]);
  const playing = own.items.filter(({ status }) => status === "playing");
  /** @param {Api.Game} game */
  const hasJustStarted = ({ id }) =>
    notices.some(({ type, game }) => type === "game_started" && game === id);
  const isAtPlay = here().name === "game" && playing.some(({ id }) => id === here().subject);
  const called = hasLine() && nextCall(player, playing);
  if (called && !isAtPlay) takeTo(called);
  calls.update({
    invitations: invitations.items,
    playing,
    started: playing.filter((game) => game.tournament || isUrgent(game) || hasJustStarted(game)),
  });
  readNews(player, signal).catch(() => null);
}

/**
 * A tournament's game calls its player once, even if it started while the page was closed. If
 * several start together, the others get a card.
 * @type {(player: Account, playing: Api.Game[]) => Api.Game | undefined}
 */
function nextCall({ name }, playing) {
  const games = playing.filter(({ tournament }) => tournament);
  const earlier = read(`called:${name}`) ?? [];
  const call = games.find(({ id }) => !earlier.includes(id));
  const ids = games.map(({ id }) => id);
  if (call) write(`called:${name}`, ids);
  return call;
}

/** @param {Api.Game} game */
async function takeTo(game) {
  const last = await afterTheEnding(game);
  if (last === null) return;
  const arrived = new Promise((done) => addEventListener("hashchange", done, { once: true }));
  go(links.game(game.id, game.you));
  await arrived;
  inform(sentences(t("inbox.tournament_game"), last));
}
