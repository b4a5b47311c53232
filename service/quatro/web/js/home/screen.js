// The first page: a new game, your own games, and the lobby.

import { pause } from "../live/pause.js";
import { rules } from "../table/rules.js";
import { fill, h } from "../ui/dom.js";
import { columns, foldout, panel, stack } from "../ui/parts.js";
import { t } from "../words/words.js";
import { lobby } from "./lobby.js";
import { newGameForm } from "./new-game.js";
import { ownGames } from "./own-games.js";
import { seekForm } from "./seek.js";

const PATIENCE_SECONDS = 1;

/** @param {import("../ui/links.js").Screen} screen */
export async function showHome({ main, signal }) {
  const [own, open] = [ownGames(signal), lobby(signal)];
  const rated = panel(t("seek.title"));
  const seeking = seekForm(signal).then((parts) => rated.append(...parts));
  // A list that came in later would move what is under the pointer.
  await Promise.race([Promise.all([own.loaded, open.loaded, seeking]), pause(PATIENCE_SECONDS)]);
  signal.throwIfAborted();
  fill(
    main,
    h("h1", {}, t("tagline")),
    h("p", { class: "soft pitch" }, t("pitch")),
    columns(
      stack(panel(t("new_game"), newGameForm(signal)), own.element),
      stack(rated, foldout(t("rules.title"), rules(), "panel"), open.element),
    ),
  );
}
