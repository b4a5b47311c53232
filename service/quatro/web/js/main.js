/** @file This module starts the page, and shows the screen that the address names. */

import { QuatroError } from "../sdk/src/errors.js";
import { h, setChildren } from "../sdk/src/ui/dom.js";
import { guardGestures } from "../sdk/src/ui/gestures.js";
import { isAbort } from "../sdk/src/ui/message.js";
import { explain } from "../sdk/src/words/refusals.js";
import { connection } from "./api.js";
import { showGame } from "./game/screen.js";
import { showHome } from "./home/screen.js";
import { watchOwnSeats } from "./live/own-seats.js";
import { rematchCard } from "./live/rematch-offers.js";
import { showAccount } from "./players/account.js";
import { showChallenge } from "./players/challenge.js";
import { gameAlerts } from "./players/game-alerts.js";
import { restartInbox } from "./players/inbox.js";
import { showLeaderboard } from "./players/leaderboard.js";
import { newsCard } from "./players/news.js";
import { showOnline } from "./players/online.js";
import { showPlayer } from "./players/player.js";
import { showReplay } from "./replay/screen.js";
import { accountEvents } from "./saved/account.js";
import { resumePending } from "./saved/pending.js";
import { storageCard } from "./saved/warning.js";
import { showTournaments } from "./tournaments/list.js";
import { showTournament } from "./tournaments/screen.js";
import { drawCard, setCardSource } from "./ui/cards.js";
import { drawFrame, showTrouble } from "./ui/frame.js";
import { currentAddress, links, reloadScreen, replaceAddress } from "./ui/links.js";
import { message } from "./ui/message.js";
import { button, linkButton, row, screenHeading } from "./ui/parts.js";
import { t, words } from "./words/words.js";

/**
 * The screens, by their name in the address. A slash marks those that need an id or a name.
 * @type {Map<string, (screen: import("./ui/links.js").ScreenContext) => Promise<unknown>>}
 */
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
let screenController = new AbortController();

function showLoading() {
  drawFrame();
  setChildren(main, h("div", { class: "loading" }, screenHeading(t("loading"))));
  document.title = "Quatro";
}

/** Stop the screen that is showing, and show the one that the address names. */
async function showCurrentScreen() {
  screenController.abort();
  screenController = new AbortController();
  const { signal } = screenController;
  const { name, subject, query } = currentAddress();
  showLoading();
  drawCard();
  const showScreen = SCREENS.get(subject ? `${name}/` : name) ?? showHome;
  try {
    await showScreen({ main, subject, query, signal });
  } catch (error) {
    if (!signal.aborted) showFailure(error);
  }
}

/**
 * Explain an error that ended a screen: in the screen's place if it never loaded, or else above it.
 * @param {unknown} error
 */
function showFailure(error) {
  const buttons = row(button(t("try_again"), reloadScreen), linkButton(t("nav.home"), links.home));
  if (main.querySelector(".loading")) {
    setChildren(main, screenHeading(explain(words, error)), buttons);
  } else {
    main.prepend(
      h("div", { class: "warning", role: "alert" }, h("p", {}, explain(words, error)), buttons),
    );
  }
  if (!(error instanceof QuatroError)) reportError(error);
}

guardGestures(document.documentElement);
connection.addEventListener("trouble", showTrouble);
addEventListener("unhandledrejection", (event) => {
  if (isAbort(event.reason) || event.reason instanceof QuatroError) event.preventDefault();
  message.showError(event.reason);
});

showLoading();
const seating = await resumePending();
if (seating) replaceAddress(links.game(seating.game.id, seating.seat));

addEventListener("hashchange", () => {
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
  message.warn("");
  showCurrentScreen();
});
accountEvents.addEventListener("change", () => {
  restartInbox();
  showCurrentScreen();
});
accountEvents.addEventListener("lost", () => message.warn(t("account.lost"), 20));
setCardSource(() => {
  // Nothing but its own tournament's news may distract a player who is on a short clock.
  const offerCard = () => (gameAlerts.urgentGameOnScreen ? undefined : rematchCard());
  return gameAlerts.nextCard() ?? offerCard() ?? newsCard() ?? storageCard();
});
watchOwnSeats();
restartInbox();
showCurrentScreen();
