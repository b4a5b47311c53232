/** @file The client against the real service at QUATRO_URL. test_package.py runs this. */

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { inspect } from "node:util";

import { GameState, Quatro, QuatroError } from "../../../sdk/js/src/index.js";

const url = process.env.QUATRO_URL;
const quatro = new Quatro(url);
const noPause = { beforeRetry: () => {} };

/** Seat a client in each of a new game's seats. */
async function start(options) {
  const seatings = [await quatro.games.create(options)];
  const { id } = seatings[0].game;
  while (seatings.at(-1).game.status === "waiting") seatings.push(await quatro.games.join(id));
  return { id, seats: seatings.map(({ token }) => quatro.withToken(token)) };
}

/** Run a server that is not Quatro for one test, and return its URL. */
async function serve(context, handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  context.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

const codes = (tiles) => tiles.map(({ code }) => code).sort();

function assertAgrees(state, game) {
  for (const field of ["version", "board", "round", "turn", "deadline", "result"]) {
    assert.deepEqual(state[field], game[field], `${field} at version ${game.version}`);
  }
  assert.deepEqual(
    state.seats.flatMap((each, seat) =>
      each ? [[seat, each.name, each.hand.length, each.score, each.out !== null]] : [],
    ),
    game.seats.map(({ seat, name, tiles, score, out }) => [seat, name, tiles, score, out]),
  );
  if (game.you !== null) assert.deepEqual(codes(state.seats[game.you].hand), codes(game.hand));
}

test("GameState agrees with the service after every change of seeded games", async () => {
  const seenTypes = new Set();
  for (const [number, options] of [
    { players: 2, rounds: 3, scoring: "tiles" },
    { players: 3, rounds: 2, turn_seconds: 600 },
    { players: 4, target_score: 30, scoring: "tiles" },
    { scenario: "exchange" },
    { scenario: "draw" },
  ].entries()) {
    const { id, seats } = await start({ ...options, seed: `agree-${number}` });
    const viewers = [...seats, quatro].map((client) => ({ client, state: new GameState() }));
    for (let step = 0; ; step += 1) {
      const games = await Promise.all(
        viewers.map(async ({ client, state }) => {
          const { events, game } = await client.games.events(id, { after: state.version });
          for (const event of events) {
            state.apply(event);
            seenTypes.add(event.type);
          }
          assertAgrees(state, game);
          return game;
        }),
      );
      const { result, turn } = games[0];
      if (result) break;
      const moves = games[turn].legal_moves;
      if (seats.length > 2 && step === 9) await seats[turn].games.leave(id);
      else await seats[turn].moves.play(id, moves[(step * 7) % moves.length]);
    }
  }
  const expected = "counted drew exchanged finished joined left placed round_ended round_started";
  assert.equal([...seenTypes].sort().join(" "), `${expected} swapped taken turn_started`);
});

test("GameState frees a seat that is left before the start, and ignores an unknown event", async () => {
  const { game } = await quatro.games.create({ players: 4, bots: ["random"] });
  const { token } = await quatro.games.join(game.id);
  await quatro.withToken(token).games.leave(game.id);
  const { events, game: now } = await quatro.games.events(game.id);
  const state = new GameState();
  for (const event of [...events, { type: "from_later", version: now.version, seat: 0 }]) {
    state.apply(event);
  }
  assertAgrees(state, now);
});

for (const status of [408, 429, 502, 503, 504]) {
  test(`a move that was made, but answered with a ${status}, is made once`, async () => {
    const { id, seats } = await start({ scenario: "swap" });
    const before = await seats[0].games.get(id);
    let attempts = 0;
    const flaky = seats[0].withToken(null, {
      fetch: async (...request) => {
        const response = await fetch(...request);
        return (attempts += 1) === 1 ? new Response("<h1>Sorry</h1>", { status }) : response;
      },
    });
    const after = await flaky.moves.play(id, before.legal_moves[0]);
    assert.deepEqual([attempts, after.version], [2, before.version + 1]);
  });
}

test("a refusal has its facts, and is not retried", async () => {
  const { id, seats } = await start({ scenario: "win" });
  const calls = [];
  const client = seats[1].withToken(null, { afterCall: (call) => calls.push(call.failures) });
  const error = await client.moves.place(id, { tile: "R2", column: 0 }).catch((each) => each);
  assert.ok(error instanceof QuatroError && error.isFinal && error.detail);
  assert.deepEqual([error.status, error.code, error.params.turn], [409, "not_your_turn", 0]);
  assert.deepEqual(calls, [1]);
});

test("a 500, a long Retry-After and a redirect are thrown at once", async (context) => {
  for (const [status, headers, detail] of [
    [500, {}, /answered HTTP 500/],
    [429, { "Retry-After": "3600" }, /answered HTTP 429/],
    [307, { Location: "/elsewhere" }, /follows no redirect/],
    [200, { "Content-Type": "text/html" }, /is this a Quatro server/],
  ]) {
    let requests = 0;
    const other = await serve(context, (_, response) => {
      requests += 1;
      response.writeHead(status, headers).end("Hello");
    });
    await assert.rejects(new Quatro(other).rules.get(), { code: "unexpected_answer", detail });
    assert.equal(requests, 1);
  }
});

test("a server that never answers is given up on, and a signal ends the wait", async (context) => {
  const controller = new AbortController();
  const silent = await serve(context, (request) => request.url === "/v1/me" && controller.abort());
  let attempts = 0;
  const options = { timeoutSeconds: 0.05, retries: 2, beforeRetry: () => void (attempts += 1) };
  const failure = { status: 0, code: "connection_failed", detail: /127\.0\.0\.1:\d+ in 0.05 s/ };
  await assert.rejects(new Quatro(silent, options).rules.get(), failure);
  assert.equal(attempts, 2);
  const { signal } = controller;
  await assert.rejects(new Quatro(silent).me.get({ signal }), { name: "AbortError" });
});

test("a stream that falls silent resumes, and is closed when its loop is left", async (context) => {
  const [asked, closings] = [[], []];
  const stalling = await serve(context, (request, response) => {
    asked.push(request.url);
    closings.push(once(response, "close"));
    const version = Number(request.url.split("after=")[1] ?? 0) + 1;
    response.writeHead(200, { "Content-Type": "text/event-stream" });
    response.write(`: hello\n\ndata: ${JSON.stringify({ game: { version } })}\n\ndata: {"ga`);
  });
  const versions = [];
  const client = new Quatro(stalling, { ...noPause, silenceSeconds: 0.2, retries: 0 });
  for await (const { game } of client.games.stream("a")) {
    if (versions.push(game.version) === 3) break;
  }
  assert.deepEqual(versions, [1, 2, 3]);
  assert.equal(asked.at(-1), "/v1/games/a/stream?after=2");
  await Promise.all(closings);
});

test("a stream that is ahead of its game throws, or restarts, and one at the end is empty", async () => {
  const { id, seats } = await start({});
  const { version } = await seats[0].games.leave(id);
  const stream = (options) => collect(quatro.games.stream(id, options));
  await assert.rejects(stream({ after: 99 }), { code: "invalid_request" });
  assert.equal((await stream({ after: 99, restart: true }))[0].events[0].version, 1);
  assert.deepEqual(await stream({ after: version }), []);
});

test("text, bytes, lines and empty answers are read", async () => {
  const name = `js-${crypto.randomUUID().slice(0, 8)}`;
  const me = quatro.withToken((await quatro.players.register({ name })).token);
  const { token, game } = await me.games.create({ scenario: "win", bots: ["random"] });
  await me.withToken(token).moves.play(game.id, game.legal_moves[0]);
  assert.match(await me.games.picture(game.id), /^<svg/);
  assert.equal(String.fromCharCode(...(await me.games.png(game.id)).slice(1, 4)), "PNG");
  // A worker files the finished game a moment later.
  while (!(await me.players.games(name)).items.length);
  const [replay] = await collect(me.players.replays(name));
  assert.equal(replay.id, game.id);
  const csv = await me.players.gamesCsv(name, { delimiter: "semicolon" });
  assert.match(new TextDecoder().decode(csv), new RegExp(`${game.id};`));
  assert.equal(await me.me.close(), undefined);
});

test("a mistake is named before anything is sent, and no token is shown", async () => {
  const token = `qs_${"5".repeat(40)}`;
  const client = new Quatro(url, { token, fetch: () => assert.fail("It was sent") });
  for (const [mistake, message] of [
    [() => new Quatro("localhost:8000"), /URL must look like/],
    [() => new Quatro(), /URL must look like/],
    [() => new Quatro(`http://me:${token}@localhost`), /URL must look like/],
    [() => new Quatro(url, token), /as \{ token \}/],
    [() => quatro.withToken(`Bearer ${token}`), /no `Bearer`/],
    [() => quatro.withToken(""), /not empty/],
    [() => client.games.get({ id: "a" }), /`id` as text/],
    [() => client.games.get(".."), /`id` as text/],
    [() => client.games.get(token), /A token was given as `id`/],
    [() => client.games.get("a", token), /in an object/],
    [() => client.games.get("a", { token }), /no field `token`; it has timeout, wait/],
    [() => client.moves.play("a", undefined), /not a move/],
  ]) {
    await assert.rejects(
      async () => mistake(),
      (error) => {
        assert.match(error.message, message);
        return error instanceof TypeError && !inspect(error).includes(token);
      },
    );
  }
  assert.ok(!(inspect(client, { depth: 9 }) + JSON.stringify(client)).includes(token));
});
