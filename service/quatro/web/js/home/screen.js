/** @file This module is the first page, with a new game, the viewer's own games, and the lobby. */

import { pause } from "../../sdk/src/pause.js";
import { rulesContent } from "../../sdk/src/table/rules.js";
import { h, setChildren } from "../../sdk/src/ui/dom.js";
import { panel } from "../../sdk/src/ui/parts.js";
import { columns, foldout, stack } from "../ui/parts.js";
import { t, words } from "../words/words.js";
import { lobbyPanel } from "./lobby.js";
import { newGameForm } from "./new-game.js";
import { ownGamesPanel } from "./own-games.js";
import { seekForm } from "./seek.js";

const MAX_WAIT_FOR_LISTS_SECONDS = 1;

/** @param {import("../ui/links.js").ScreenContext} screen */
export async function showHome({ main, signal }) {
  const [ownGames, lobby] = [ownGamesPanel(signal), lobbyPanel(signal)];
  const ratedPanel = panel(t("seek.title"));
  const seekLoaded = seekForm(signal).then((parts) => ratedPanel.append(...parts));
  // The page waits for its lists, because one that came later would move what is under the pointer.
  await Promise.race([
    Promise.all([ownGames.loaded, lobby.loaded, seekLoaded]),
    pause(MAX_WAIT_FOR_LISTS_SECONDS),
  ]);
  signal.throwIfAborted();
  setChildren(
    main,
    h("h1", {}, t("tagline")),
    h("p", { class: "soft pitch" }, t("pitch")),
    columns(
      stack(panel(t("new_game"), newGameForm(signal)), ownGames.element),
      stack(ratedPanel, foldout(t("rules.title"), rulesContent(words), "panel"), lobby.element),
    ),
  );
}
