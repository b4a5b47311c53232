// What stands around every screen: the menu, the footer, and word of a lost connection.

import { base } from "../api.js";
import { retryNow, trouble } from "../live/connection.js";
import { me } from "../saved/account.js";
import { language, languages, setLanguage, t } from "../words/words.js";
import { fill, h, refill } from "./dom.js";
import { links, showAgain } from "./links.js";
import { button } from "./parts.js";

/** @param {string} selector */
const part = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

// Messages make the header grow, and a game fits itself into the height that is left.
new ResizeObserver(([{ contentRect }]) =>
  document.documentElement.style.setProperty("--header", `${contentRect.height}px`),
).observe(part("header"));

export function drawFrame() {
  document.documentElement.lang = language;
  const name = me()?.name;
  const pages = [
    [t("nav.play"), links.home],
    [t("online.title"), links.online],
    [t("leaderboard.title"), links.leaderboard],
    [t("tournaments.title"), links.tournaments],
    name ? [name, links.player(name)] : [t("account.sign_in"), links.account()],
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
  fill(part("nav"), menu, h("div", { class: "pages" }, items, otherLanguages()));
  fill(part("footer"), t("footer"), " ", h("a", { href: `${base}/docs` }, t("nav.api")));
  drawTrouble();
}

function otherLanguages() {
  return Object.entries(languages)
    .filter(([code]) => code !== language)
    .map(([code, words]) => {
      const onclick = () => {
        setLanguage(code);
        showAgain();
      };
      return h("button", { type: "button", lang: code, onclick }, words.language);
    });
}

export function drawTrouble() {
  const kind = trouble();
  refill(
    part("#trouble"),
    [kind, language],
    () => kind && [t(`trouble.${kind}`), button(t("try_now"), retryNow)],
  );
}
