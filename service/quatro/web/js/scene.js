// What is on the table, rebuilt from events alone. There is no rule here: tiles go where told.

const emptyBoard = () => Array.from({ length: 7 }, () => []);

export function emptyScene() {
  return { board: emptyBoard(), seats: [], names: [], round: null, turn: null, line: null, latest: null, lastRound: null };
}

// A hand holds null for each tile that the viewer may not see.
function remove(hand, tiles) {
  for (const tile of tiles) {
    hand.splice(Math.max(0, hand.findIndex((held) => held && held.code === tile?.code)), 1);
  }
}

export function apply(scene, event) {
  const seat = scene.seats[event.seat];
  const tiles = event.tiles ?? Array(event.count ?? 0).fill(null);
  switch (event.type) {
    case "joined":
      scene.names[event.seat] = event.name;
      scene.seats[event.seat] = { hand: [], score: 0, out: false };
      break;
    case "left":
      scene.seats[event.seat] = scene.round ? { ...seat, hand: [], out: true } : null;
      break;
    case "round_started":
      Object.assign(scene, { board: structuredClone(event.board), round: event.round, line: null, latest: null });
      for (const each of scene.seats) each.hand = [];
      break;
    case "turn_started":
      scene.turn = event.seat;
      break;
    case "placed":
      if (event.pushed_out) scene.board[event.column].shift();
      scene.board[event.column].push(event.tile);
      scene.latest = event.tile.code;
      remove(seat.hand, [event.tile]);
      break;
    case "swapped": {
      const [left, right] = event.columns;
      [scene.board[left], scene.board[right]] = [scene.board[right], scene.board[left]];
      break;
    }
    case "drew":
      seat.hand.push(...tiles);
      break;
    case "exchanged":
    case "taken":
      remove(seat.hand, tiles);
      break;
    case "round_ended":
      if (event.winner !== null) scene.seats[event.winner].score += event.points;
      Object.assign(scene, { line: event.line, lastRound: { ...event, round: scene.round }, turn: null });
      break;
    case "finished":
      scene.turn = null;
      break;
  }
}
