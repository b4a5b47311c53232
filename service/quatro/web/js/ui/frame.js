/**
 * @file This module draws what stands around every screen: the menu, the footer, and the warning of
 * a lost connection.
 */

import { h, setChildren } from "../../sdk/src/ui/dom.js";
import { drawTrouble } from "../../sdk/src/ui/message.js";
import { inlineName } from "../../sdk/src/words/names.js";
import { connection } from "../api.js";
import { signedInPlayer } from "../saved/account.js";
import { languages, setLanguage, t, words } from "../words/words.js";
import { links, reloadScreen } from "./links.js";

/** @param {string} selector */
const findElement = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

// Messages make the header grow, and a game fits itself into the height that is left.
new ResizeObserver(([{ contentRect }]) =>
  document.documentElement.style.setProperty("--header", `${contentRect.height}px`),
).observe(findElement("header"));

/**
 * Draw the menu, the footer and any connection warning, for the current address, player and
 * language.
 */
export function drawFrame() {
  document.documentElement.lang = words.code;
  const player = signedInPlayer();
  const pages = [
    [t("nav.play"), links.home],
    [t("online.title"), links.online],
    [t("leaderboard.title"), links.leaderboard],
    [t("tournaments.title"), links.tournaments],
    player
      ? [
          player.display_name ? inlineName(player.display_name) : player.name,
          links.player(player.name),
        ]
      : [t("account.sign_in"), links.account()],
  ];
  const current = location.hash.split("?")[0] || links.home;
  const items = pages.map(([label, href]) =>
    h("a", { href, "aria-current": href === current && "page" }, label),
  );
  const menu = h(
    "button",
    { type: "button", class: "menu", "aria-expanded": "false" },
    t("nav.menu"),
  );
  menu.addEventListener("click", () => (menu.ariaExpanded = String(menu.ariaExpanded === "false")));
  setChildren(findElement("nav"), menu, h("div", { class: "pages" }, items, languageButtons()));
  setChildren(
    findElement("footer"),
    t("footer"),
    " ",
    h("a", { href: `${connection.url}/docs` }, t("nav.api")),
  );
  showTrouble();
}

/** Return a button for each language but the current one, which switches to it. */
function languageButtons() {
  return Object.entries(languages)
    .filter(([code]) => code !== words.code)
    .map(([code, texts]) => {
      const onclick = () => {
        setLanguage(code);
        reloadScreen();
      };
      return h("button", { type: "button", lang: code, onclick }, texts.language);
    });
}

/** Show or clear the warning that the connection is lost or the service is failing. */
export const showTrouble = () => drawTrouble(findElement("#trouble"), connection, words);
