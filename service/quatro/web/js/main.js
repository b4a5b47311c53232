// Shows the screen that the address names: #/, #/game/ID or #/replay/ID.

import { base, connection, Problem } from "./api.js";
import { fill, h, notify } from "./dom.js";
import { showGame } from "./game.js";
import { showHome } from "./home.js";
import { showReplay } from "./replay.js";
import { explain, language, t } from "./words.js";

const main = document.querySelector("main");
let screen = new AbortController();

async function route() {
  screen.abort();
  screen = new AbortController();
  const { signal } = screen;
  const [, name, id] = location.hash.match(/^#\/(game|replay)\/(\w+)/) ?? [];
  document.title = "Quatro";
  fill(main);
  if (connection.online) notify("");
  try {
    await (name ? { game: showGame, replay: showReplay }[name](main, id, signal) : showHome(main, signal));
  } catch (error) {
    if (signal.aborted) return;
    if (!(error instanceof Problem)) throw error;
    fill(main, h("h1", {}, explain(error)), h("p", {}, h("a", { href: "#/" }, t("new_game"))));
  }
}

document.documentElement.lang = language;
fill(document.querySelector("nav"), h("a", { href: `${base}/docs` }, t("api_docs")));
fill(document.querySelector("footer"), t("footer"));
connection.addEventListener("change", () => notify(connection.online ? "" : t("offline"), 0));
addEventListener("hashchange", () => {
  main.focus();
  route();
});
route();
