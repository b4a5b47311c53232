// What the page takes from an answer into its memory.

import { isOver, memory, remember, seatsIn } from "./memory.js";

const SEATS_KEPT = 40;

const isGame = (value) => Array.isArray(value?.legal_moves);

function keepSeat(id, seat, token) {
  const others = memory.seats.filter((held) => held.id !== id || held.seat !== seat);
  remember({ seats: [{ id, seat, token }, ...others].slice(0, SEATS_KEPT) });
}

function dropSeat(id, token) {
  remember({ seats: memory.seats.filter((held) => held.id !== id || held.token !== token) });
}

// Neither a game's past nor a look at someone else's game displaces the game in hand.
function replacesGameInHand(game) {
  const inHand = memory.game;
  if (!inHand) return true;
  if (game.id === inHand.id) return game.version >= inHand.version;
  return seatsIn(inHand.id).length === 0 || (game.you !== null && !isOver(game));
}

export function learnGame(game, token) {
  const known = seatsIn(game.id).some((held) => held.token === token);
  if (token && game.you !== null && !known) keepSeat(game.id, game.you, token);
  if (game.status === "finished") remember({ finishedGame: game.id });
  if (game.id === memory.openGame && game.status !== "waiting") remember({ openGame: null });
  if (game.id === memory.invitation && game.status !== "waiting") remember({ invitation: null });
  if (replacesGameInHand(game)) remember({ game });
}

export function learnSeating({ seat, token, game }, sentToken) {
  keepSeat(game.id, seat, token ?? sentToken);
  remember({ game, pasted: null });
  learnGame(game, token ?? sentToken);
}

export function learnPlayer(name, token) {
  const replaced = memory.player?.name === name ? memory.player.token : null;
  const seats = memory.seats.map((held) => (held.token === replaced ? { ...held, token } : held));
  remember({ player: { name, token }, seats });
}

export function learnRegistration({ player, token }) {
  learnPlayer(player.name, token);
  remember({ pasted: null });
}

function learnId(collection, item) {
  if (item?.id) remember({ ids: { ...memory.ids, [collection]: item.id } });
}

function learnList({ collection, segments }, items, token) {
  if (items.some(isGame)) {
    const games = items.filter(isGame);
    const open = games.find((game) => game.status === "waiting" && game.you === null);
    if (open) remember({ openGame: open.id });
    const invitation = games.find((game) => game.invited.includes(memory.player?.name));
    if (invitation) remember({ invitation: invitation.id });
    if (!memory.game) learnGame(games[0], token);
  } else if (segments.at(-1) === collection && !memory.ids[collection]) {
    learnId(collection, items[0]);
  }
}

export function learnAnswer(operation, answer, token) {
  if (operation.answer === "Seating") learnSeating(answer, token);
  else if (operation.answer === "Registration") learnRegistration(answer);
  else if (isGame(answer)) learnGame(answer, token);
  else if (isGame(answer.game)) learnGame(answer.game, token);
  else if (Array.isArray(answer.items)) learnList(operation, answer.items, token);
  else if (!operation.inGame) learnId(operation.collection, answer);
}

// A dead token would spoil every later request. In a game, a 401 may only mean "not seated".
export function learnUnauthorized(token, gameId) {
  if (gameId) dropSeat(gameId, token);
  else if (token && token === memory.player?.token) remember({ player: null });
}

export function learnGone(id) {
  remember({ game: null, seats: memory.seats.filter((held) => held.id !== id) });
}
