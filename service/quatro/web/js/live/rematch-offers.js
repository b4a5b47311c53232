/** @file This module finds the offers of a rematch that await the viewer, and makes their card. */

import { signedInPlayer } from "../saved/account.js";
import { eraseSaved, savedEntries, writeSaved } from "../saved/storage.js";
import { drawCard } from "../ui/cards.js";
import { currentAddress, links } from "../ui/links.js";
import { button, linkButton } from "../ui/parts.js";
import { listNames } from "../words/names.js";
import { t } from "../words/words.js";
import { watchedGames } from "./watched-games.js";

/**
 * @typedef {object} Offer
 * @property {Api.Game} game The finished game.
 * @property {Api.Game} offered The rematch.
 * @property {{names: string, count: number}} askers Who wants it, as values for a sentence.
 */

/** A browser that has just signed in gets up to 1,000 old notices, of which these are looked at. */
const MAX_NEW_OFFERS = 20;

/** The ids of the rematches whose card was put off. */
const dismissed = new Set();

/**
 * Return the offer of a rematch of this game, if one awaits its viewer's answer.
 * @type {(game: Api.Game) => Offer | undefined}
 */
export function offerAwaiting(game) {
  const offered = watchedGames.rematchOf(game);
  if (game.you === null || offered?.status !== "waiting") return;
  if (offered.seats.some(({ seat }) => seat === game.you)) return;
  // Players keep their seats in a rematch, so each is named as in the finished game.
  const askers = offered.seats.filter(({ bot }) => !bot).map(({ seat }) => game.seats[seat]);
  return { game, offered, askers: { names: listNames(askers, game.seats), count: askers.length } };
}

/** Return the offers that await an answer in any of the viewer's watched games. */
export const offersAwaiting = () =>
  watchedGames.own.flatMap(({ game }) => (game && offerAwaiting(game)) ?? []);

/**
 * Watch the games that these notices, and earlier ones, say that the player has an offer in.
 *
 * A notice comes once, so the game's id is saved for as long as its offer may stand.
 * @type {(player: import("../saved/account.js").Account, notices: Api.Notice[]) => void}
 */
export function watchOfferedGames({ name, token }, notices) {
  const offers = notices.filter(({ type }) => type === "rematch_offered").slice(-MAX_NEW_OFFERS);
  for (const { game } of offers) writeSaved(`offer:${name}:${game}`, game);
  for (const [key, id] of savedEntries(`offer:${name}:`)) {
    if (offers.some(({ game }) => game === id)) watchedGames.watch(id, token);
    else forgetIfAnswered(key, watchedGames.watch(id, token));
  }
}

/** @type {(key: string, watched: import("./watched-games.js").Watched) => Promise<void>} */
async function forgetIfAnswered(key, watched) {
  await watched.loaded;
  if (watched.game?.rematch) await watchedGames.watch(watched.game.rematch).loaded;
  if (watched.token !== signedInPlayer()?.token) return;
  if (!watched.game || !offerAwaiting(watched.game)) eraseSaved(key);
}

/**
 * Return the card of an offer that is neither put off nor on the screen, if there is one.
 * @type {() => import("../ui/cards.js").Card | undefined}
 */
export function rematchCard() {
  const { subject } = currentAddress();
  const offer = offersAwaiting().find(
    ({ game, offered }) => !dismissed.has(offered.id) && ![game.id, offered.id].includes(subject),
  );
  if (!offer) return;
  const { game, offered, askers } = offer;
  const later = button(t("inbox.later"), () => {
    dismissed.add(offered.id);
    drawCard();
  });
  return {
    key: `rematch:${offered.id}`,
    text: t("rematch.offered", askers),
    buttons: [linkButton(t("own.answer"), links.game(game.id, game.you), "primary"), later],
  };
}
