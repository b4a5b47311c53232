// Shows the screen that the address names.

import { Problem } from "./api.js";
import { showGame } from "./game/screen.js";
import { showHome } from "./home/screen.js";
import { connection } from "./live/connection.js";
import { showAccount } from "./players/account.js";
import { calls } from "./players/calls.js";
import { showChallenge } from "./players/challenge.js";
import { runInbox } from "./players/inbox.js";
import { showLeaderboard } from "./players/leaderboard.js";
import { newsCard } from "./players/news.js";
import { showOnline } from "./players/online.js";
import { showPlayer } from "./players/player.js";
import { showReplay } from "./replay/screen.js";
import { account } from "./saved/account.js";
import { resumePending } from "./saved/pending.js";
import { storageCard } from "./saved/warning.js";
import { showTournaments } from "./tournaments/list.js";
import { showTournament } from "./tournaments/screen.js";
import { drawCard, showCardsFrom } from "./ui/cards.js";
import { fill, h } from "./ui/dom.js";
import { drawFrame, drawTrouble } from "./ui/frame.js";
import { here, links, rename, showAgain } from "./ui/links.js";
import { isAbort, notify, report } from "./ui/notice.js";
import { button, heading, linkButton, row } from "./ui/parts.js";
import { explain } from "./words/refusals.js";
import { t } from "./words/words.js";

// A slash marks those that need an id or a name.
/** @type {Map<string, (screen: import("./ui/links.js").Screen) => Promise<unknown>>} */
const SCREENS = new Map([
  ["game/", showGame],
  ["replay/", showReplay],
  ["account", showAccount],
  ["players", showOnline],
  ["player/", showPlayer],
  ["challenge/", showChallenge],
  ["leaderboard", showLeaderboard],
  ["tournaments", showTournaments],
  ["tournament/", showTournament],
]);

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
let screen = new AbortController();

function showLoading() {
  drawFrame();
  fill(main, h("div", { class: "loading" }, heading(t("loading"))));
  document.title = "Quatro";
}

async function route() {
  screen.abort();
  screen = new AbortController();
  const { signal } = screen;
  const { name, subject, query } = here();
  showLoading();
  drawCard();
  try {
    await (SCREENS.get(subject ? `${name}/` : name) ?? showHome)({ main, subject, query, signal });
  } catch (error) {
    if (!signal.aborted) showFailure(error);
  }
}

/** @param {unknown} error */
function showFailure(error) {
  const ways = row(button(t("try_again"), showAgain), linkButton(t("nav.home"), links.home));
  if (main.querySelector(".loading")) fill(main, heading(explain(error)), ways);
  else
    main.prepend(h("div", { class: "warning", role: "alert" }, h("p", {}, explain(error)), ways));
  if (!(error instanceof Problem)) reportError(error);
}

connection.addEventListener("change", drawTrouble);
addEventListener("unhandledrejection", (event) => {
  if (isAbort(event.reason) || event.reason instanceof Problem) event.preventDefault();
  report(event.reason);
});

showLoading();
const seating = await resumePending();
if (seating) rename(links.game(seating.game.id, seating.seat));

addEventListener("hashchange", () => {
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
  notify("");
  route();
});
account.addEventListener("change", () => {
  runInbox();
  route();
});
account.addEventListener("lost", () => notify(t("account.lost"), 20));
showCardsFrom(() => calls.card() ?? newsCard() ?? storageCard());
runInbox();
route();
