// What can be done besides moving: join, invite, leave, rematch, replay.

import { gamePath, request } from "./api.js";
import { action, h } from "./dom.js";
import { dropSeat, keepSeat, savedName, saveName, tabToken } from "./saved.js";
import { t } from "./words.js";

export function nameField() {
  const input = h("input", { name: "name", maxlength: 40, autocomplete: "nickname", value: savedName() });
  input.addEventListener("input", () => saveName(input.value));
  return h("label", { class: "wide" }, t("your_name"), input);
}

export function goTo(seating) {
  keepSeat(seating);
  const hash = `#/game/${seating.game.id}`;
  if (location.hash === hash) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = hash;
}

export async function join(id, name, signal) {
  goTo(await request("POST", `${gamePath(id)}/seats`, { body: { name: name.trim() || null }, signal }));
}

const button = (label, handler, kind) => h("button", { type: "button", class: kind, onclick: action(handler) }, t(label));
const link = (label, href) => h("a", { class: "button", href }, t(label));

function joinForm(game, signal) {
  const submit = action((form) => join(game.id, form.elements.name.value, signal));
  const onsubmit = (event) => {
    event.preventDefault();
    submit(event.target);
  };
  return h("form", { class: "panel", onsubmit }, nameField(), h("button", { class: "primary wide" }, t("join")));
}

function invitation(game) {
  // A rematch's seats are taken from the last game's page.
  const address = new URL(`#/game/${game.rematch_of ?? game.id}`, location.href);
  const input = h("input", { readonly: true, value: address.href, "aria-label": t("invitation") });
  const copy = async ({ target }) => {
    input.select();
    await navigator.clipboard?.writeText(input.value).then(() => (target.textContent = t("copied")), () => {});
  };
  return h("div", { class: "row invitation" }, input, button("copy", copy, "primary"));
}

export function controls(game, token, signal) {
  const post = (what) => request("POST", `${gamePath(game.id)}/${what}`, { token, signal });
  const row = (...children) => h("div", { class: "row" }, children);
  const seated = game.you !== null;
  if (game.status === "waiting") {
    if (!seated && game.rematch_of) return row(link("to_last_game", `#/game/${game.rematch_of}`));
    if (!seated) return game.rated ? [] : joinForm(game, signal);
    const leave = async () => {
      await request("POST", `${gamePath(game.id)}/leave`, { token });
      dropSeat(game.id, token);
      location.hash = "#/";
    };
    const another = !tabToken(game.id) && !game.rematch_of && button("second_seat", () => join(game.id, "", signal));
    return [invitation(game), row(another, button("leave", leave))];
  }
  if (game.status === "playing") {
    const resign = () => confirm(t("confirm_resign")) && post("leave");
    return seated && !game.seats[game.you].out ? row(button("resign", resign)) : [];
  }
  const played = game.result.reason !== "abandoned";
  const rematch = async ({ target }) => {
    try {
      goTo(await post("rematch"));
    } catch (error) {
      if (error.code !== "game_over") throw error;
      target.replaceWith(h("span", { role: "status", class: "soft" }, t("rematch_off")));
    }
  };
  return row(
    played && seated && button(game.rematch ? "accept_rematch" : "rematch", rematch, "primary"),
    !seated && game.rematch && link("watch_rematch", `#/game/${game.rematch}`),
    played && link("replay", `#/replay/${game.id}`),
    link("new_game", "#/"),
  );
}
