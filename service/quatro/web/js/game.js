// A live game, for a player or a spectator.

import { connection, follow, gamePath, request } from "./api.js";
import { controls } from "./controls.js";
import { action, fill, h, notify, refill } from "./dom.js";
import { dropSeat, tokenFor } from "./saved.js";
import { Stage } from "./stage.js";
import { Turn } from "./turn.js";
import { isolated, t, verdict } from "./words.js";

const MOST_ANIMATED = 40; // events; further behind than this, the page jumps to the present

export async function showGame(main, id, signal) {
  const token = tokenFor(id);
  let game = null;

  const send = action(async (move) => {
    const { version } = game;
    await request("POST", `${gamePath(id)}/moves/${move.type}`, { token, body: { ...move, version }, signal });
    notify("");
    if (turn.game?.version === version) turn.end();
  });
  const stage = new Stage({ onColumn: (column) => turn.chooseColumn(column), onDraw: drawHand });
  const turn = new Turn(stage, send);
  const progress = h("p", { class: "progress soft" });
  const buttons = h("div", { class: "stack" });
  stage.play.append(turn.element, progress, buttons);
  addEventListener("keydown", (event) => turn.onKey(event), { signal });

  function drawHand() {
    turn.showHand(stage.scene.seats[stage.people.you]?.hand ?? []);
  }

  function tick() {
    const left = Math.ceil((Date.parse(game?.deadline) - Date.now() - connection.clockOffset) / 1000);
    stage.clock.textContent = Number.isNaN(left) ? "" : duration(Math.max(0, left));
    stage.clock.classList.toggle("low", left <= 10);
  }
  const ticking = setInterval(tick, 250);
  signal.addEventListener("abort", () => clearInterval(ticking));

  try {
    for await (const update of follow(id, token, signal)) {
      const animated = game !== null && !document.hidden && update.events.length <= MOST_ANIMATED;
      turn.end();
      if (game?.legal_moves.length) stage.say("");
      if (!game) fill(main, stage.element);
      await stage.run(update.events, update.game, animated);
      signal.throwIfAborted();
      game = update.game;
      tick();
      progress.textContent = game.round ? t("progress", { ...game, rounds: game.options.rounds }) : terms(game.options);
      refill(buttons, [game.status, game.rematch, game.seats[game.you]?.out], () => controls(game, token, signal));
      stage.element.classList.toggle("waiting", game.status === "waiting");
      if (game.legal_moves.length) turn.begin(game);
      else stage.say(status(game, stage.scene.names));
      if (animated && game.result && !buttons.contains(document.activeElement)) buttons.querySelector("a, button").focus();
      document.title = game.legal_moves.length ? `● ${t("status.place")}` : "Quatro";
    }
  } catch (error) {
    const wentBack = error.code === "invalid_request" && game; // a failover lost the last moves
    const unseated = error.code === "unauthorized" && token; // perhaps from another tab
    if (!wentBack && !unseated) throw error;
    if (unseated) dropSeat(id, token);
    dispatchEvent(new HashChangeEvent("hashchange"));
  }
}

function status(game, names) {
  if (game.result) return verdict(game.result, names, game.you);
  if (game.status === "playing") return t("status.theirs", { name: isolated(names[game.turn]) });
  return t("status.waiting", { taken: game.seats.length, players: game.options.players });
}

function terms({ rounds, turn_seconds }) {
  return t("terms", { rounds, clock: turn_seconds ? duration(turn_seconds) : t("no_clock") });
}

function duration(seconds) {
  const two = (number) => String(Math.floor(number) % 60).padStart(2, "0");
  const head = seconds < 3600 ? Math.floor(seconds / 60) : `${Math.floor(seconds / 3600)}:${two(seconds / 60)}`;
  return `${head}:${two(seconds)}`;
}
