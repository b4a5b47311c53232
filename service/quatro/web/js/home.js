// The first page: a new game, the lobby and the leaderboard.

import { gamePath, request, sleep } from "./api.js";
import { goTo, join, nameField } from "./controls.js";
import { action, fill, h, panel, refill } from "./dom.js";
import { leaderboard } from "./leaderboard.js";
import { recentGames } from "./saved.js";
import { isolated, list, seatName, t } from "./words.js";

const LOBBY_SECONDS = 4;

function select(name, label, options, chosen, kind) {
  const choices = options.map(([value, text]) => h("option", { value, selected: value === chosen }, text ?? value));
  return h("label", { class: kind }, t(label), h("select", { name }, choices));
}

function newGameForm(signal) {
  const create = action(async (form) => {
    const { name, against, players, rounds, clock, listed } = Object.fromEntries(new FormData(form));
    const body = {
      name: name.trim() || null,
      players: Number(players),
      bots: against === "friends" ? [] : Array(players - 1).fill(against),
      rounds: Number(rounds),
      turn_seconds: Number(clock) || null,
      public: Boolean(listed),
    };
    goTo(await request("POST", "/v1/games", { body, signal }));
  });
  const onsubmit = (event) => {
    event.preventDefault();
    create(event.target);
  };
  const opponents = ["random", "careful", "expert", "friends"].map((value) => [value, t(value)]);
  return h(
    "form",
    { onsubmit },
    nameField(),
    select("against", "against", opponents, "careful", "wide"),
    select("players", "players", [[2], [3], [4]], 2),
    select("rounds", "rounds", [[1], [3], [5]], 1),
    select("clock", "clock", [[0, t("default_clock")], [15, "15 s"], [60, "1 min"], [86400, "24 h"]], 0, "wide"),
    h("label", { class: "row wide" }, h("input", { type: "checkbox", name: "listed" }), t("public")),
    h("button", { class: "primary wide" }, t("start")),
  );
}

function gameRow(game, control) {
  const names = list(game.seats.map((seat) => isolated(seatName(seat, game.seats))));
  const taken = h("span", { class: "badge" }, `${game.seats.length}/${game.options.players}`);
  return h("li", {}, h("bdi", {}, names, taken), control);
}

const open = (game, label) => h("a", { class: "button", href: `#/game/${game.id}` }, t(label));

async function showOwnGames(element, signal) {
  const asked = recentGames().map((id) => request("GET", gamePath(id), { signal }).catch(() => null));
  const games = (await Promise.all(asked)).filter((game) => game && !game.result);
  fill(element, panel(t("your_games"), h("ul", { class: "games" }, games.map((game) => gameRow(game, open(game, "open"))))));
  element.hidden = !games.length;
}

export async function showHome(main, signal) {
  const form = newGameForm(signal);
  const lobby = h("ul", { class: "games" });
  const own = h("div", { hidden: true });
  const rules = ["rule.match", "rule.actions", "rule.keys"].map((rule) => h("p", {}, t(rule)));
  fill(
    main,
    h("h1", {}, t("tagline")),
    h("p", { class: "soft" }, t("pitch")),
    h(
      "div",
      { class: "home" },
      h("div", { class: "stack" }, own, panel(t("new_game"), form)),
      h("div", { class: "stack" }, panel(t("lobby"), lobby), leaderboard(signal), panel(t("how_to"), ...rules)),
    ),
  );
  showOwnGames(own, signal);

  const joinButton = (game) =>
    h("button", { type: "button", onclick: action(() => join(game.id, form.elements.name.value, signal)) }, t("join"));
  const control = (game) => {
    if (recentGames().includes(game.id)) return open(game, "open");
    return game.status === "waiting" ? joinButton(game) : open(game, "watch");
  };
  for (;;) {
    const pages = ["waiting", "playing"].map((status) => request("GET", `/v1/games?status=${status}&limit=6`, { signal }));
    const games = (await Promise.all(pages)).flatMap((page) => page.items);
    refill(lobby, games.map((game) => [game.id, game.seats.map((seat) => seat.name)]), () =>
      games.length ? games.map((game) => gameRow(game, control(game))) : h("li", { class: "soft" }, t("lobby_empty")),
    );
    await sleep(LOBBY_SECONDS * 1000);
  }
}
