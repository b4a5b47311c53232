// One tournament, live: what you can do in it, its standings, its cross-table and its games.

import { get, isProblem } from "../api.js";
import { runClock } from "../game/clock.js";
import { pollOnce } from "../live/follow.js";
import { pause } from "../live/pause.js";
import { copyableLink } from "../ui/copy.js";
import { h, setChildren, setChildrenIfChanged, setText } from "../ui/dom.js";
import { links, reloadScreen } from "../ui/links.js";
import { columns, panel, row, screenHeading, softText, stack } from "../ui/parts.js";
import { describeTournamentOptions, describeTournamentStatus } from "../words/options.js";
import { formatList, joinFacts, joinSentences, t, textIfKnown } from "../words/words.js";
import {
  describeOwnBye,
  describeOwnRole,
  removableNames,
  removalForm,
  tournamentButtons,
} from "./controls.js";
import { crossTable } from "./cross-table.js";
import { TournamentGamesLoader } from "./games-loader.js";
import { roundGamesPanel } from "./round-list.js";
import { describeTieBreak, describeWinners, standingsTable } from "./standings.js";

const MIN_POLL_INTERVAL_SECONDS = 1; // a large tournament changes many times a second

/** @param {import("../ui/links.js").ScreenContext} screen */
export async function showTournament({ main, subject: id, signal }) {
  let tournament = await get("/v1/tournaments/{id}", { path: { id }, signal });
  const gamesLoader = new TournamentGamesLoader(id, signal);
  /** @type {Api.TournamentGame[]} */
  let games = [];
  const status = h("p", { class: "lead", role: "status" });
  const explanation = h("p", { role: "status" });
  const clock = h("strong", { role: "timer" });
  const countdown = h("p", {}, t("tournament.next_round"), " ", clock);
  runClock(clock, () => tournament.next_round_at, signal);
  const [buttons, standings, cross, removal] = [row(), h("div"), h("div"), h("div")];
  const { invite } = tournament.options;
  const standingsPanel = panel(t("tournament.standings"), standings);
  const crossPanel = panel(t("cross.title"), cross);
  const roundGames = roundGamesPanel();
  setChildren(
    main,
    screenHeading(tournament.name),
    softText(
      joinFacts(
        t("tournament.by", { name: tournament.organiser }),
        describeTournamentOptions(tournament),
      ),
    ),
    invite && softText(t("tournament.invited", { names: formatList(invite) })),
    h("div", { class: "state" }, status, explanation, countdown),
    stack(
      buttons,
      columns(
        stack(standingsPanel, removal),
        stack(
          roundGames.element,
          panel(t("tournament.share"), copyableLink(t("tournament.link"), links.tournament(id))),
        ),
      ),
      crossPanel,
    ),
  );

  function drawStatus() {
    const parts = [
      describeWinners(tournament),
      describeOwnBye(tournament, games),
      describeOwnRole(tournament),
    ];
    setText(status, joinSentences(`${describeTournamentStatus(tournament)}.`, ...parts));
    setText(
      explanation,
      joinSentences(
        describeTieBreak(tournament),
        textIfKnown(`tournament.stalled.${tournament.stalled}`),
      ),
    );
    countdown.hidden = !tournament.next_round_at;
  }

  /** @param {Api.Tournament} newer */
  function draw(newer) {
    if (newer.version >= tournament.version) tournament = newer;
    drawStatus();
    setChildrenIfChanged(buttons, [tournament.status, describeOwnRole(tournament)], () =>
      tournamentButtons(tournament, draw, signal),
    );
    setChildrenIfChanged(removal, removableNames(tournament), () =>
      removalForm(tournament, draw, signal),
    );
    redrawKeepingScroll(standings, () =>
      setChildrenIfChanged(standings, tournament.version, () => standingsTable(tournament)),
    );
    const title = tournament.round === null ? "tournament.entrants" : "tournament.standings";
    setText(standingsPanel.children[0], t(title));
    crossPanel.hidden = roundGames.element.hidden = tournament.round === null;
  }

  draw(tournament);
  try {
    for (;;) {
      const { version: after } = tournament;
      if (tournament.round !== null) {
        games = await gamesLoader.load();
        drawStatus();
        redrawKeepingScroll(cross, () =>
          setChildrenIfChanged(cross, [after, gamesLoader.areAllFinished], () =>
            crossTable(tournament, games),
          ),
        );
        roundGames.show(tournament, games);
      }
      if (gamesLoader.areAllFinished && ["finished", "cancelled"].includes(tournament.status))
        return;
      await pause(MIN_POLL_INTERVAL_SECONDS, signal);
      /** @type {(wait: {}, sendOptions: import("../api.js").SendOptions) => Promise<Api.Tournament>} */
      const fetchTournament = (wait, sendOptions) =>
        get("/v1/tournaments/{id}", { path: { id }, query: { after, ...wait }, ...sendOptions });
      draw(await pollOnce(fetchTournament, signal));
    }
  } catch (error) {
    if (!isProblem(error, "invalid_request")) throw error;
    reloadScreen(); // a failover lost the last changes
  }
}

/**
 * A table that is drawn again must not lose how far it was scrolled, nor the keyboard's focus.
 * @type {(holder: HTMLElement, redraw: () => void) => void}
 */
function redrawKeepingScroll(holder, redraw) {
  const before = holder.querySelector(".scrolls");
  const scrollLeft = before?.scrollLeft ?? 0;
  const hadFocus = holder.contains(document.activeElement);
  redraw();
  const after = /** @type {HTMLElement | null} */ (holder.querySelector(".scrolls"));
  if (!after || after === before) return;
  after.scrollLeft = scrollLeft;
  if (hadFocus) after.focus({ preventScroll: true });
}
