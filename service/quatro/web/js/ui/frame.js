/**
 * @file This module draws what stands around every screen: the menu, the footer, and the warning of
 * a lost connection.
 */

import { serviceUrl } from "../api.js";
import { currentTrouble, retryNow } from "../live/connection.js";
import { signedInPlayer } from "../saved/account.js";
import { inlineName } from "../words/names.js";
import { language, languages, setLanguage, t } from "../words/words.js";
import { h, setChildren, setChildrenIfChanged } from "./dom.js";
import { links, reloadScreen } from "./links.js";
import { button } from "./parts.js";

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
  document.documentElement.lang = language;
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
    h("a", { href: `${serviceUrl}/docs` }, t("nav.api")),
  );
  drawTrouble();
}

/** Return a button for each language but the current one, which switches to it. */
function languageButtons() {
  return Object.entries(languages)
    .filter(([code]) => code !== language)
    .map(([code, words]) => {
      const onclick = () => {
        setLanguage(code);
        reloadScreen();
      };
      return h("button", { type: "button", lang: code, onclick }, words.language);
    });
}

/** Show or clear the warning that the connection is lost or the service is failing. */
export function drawTrouble() {
  const kind = currentTrouble();
  setChildrenIfChanged(
    findElement("#trouble"),
    [kind, language],
    () => kind && [t(`trouble.${kind}`), button(t("try_now"), retryNow)],
  );
}
