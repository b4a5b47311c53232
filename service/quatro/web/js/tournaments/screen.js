/**
 * @file This module is the live screen of one tournament, with its controls, standings, cross-table
 * and games.
 */

import { runClock } from "../../sdk/src/game/clock.js";
import { isProblem } from "../../sdk/src/live/connection.js";
import { pause } from "../../sdk/src/pause.js";
import { h, setChildren, setChildrenIfChanged, setText } from "../../sdk/src/ui/dom.js";
import { panel, softText } from "../../sdk/src/ui/parts.js";
import { withHandle } from "../../sdk/src/words/names.js";
import { joinFacts, joinSentences } from "../../sdk/src/words/words.js";
import { api, connection } from "../api.js";
import { fetchDisplayNames } from "../players/display-names.js";
import { copyableLink } from "../ui/copy.js";
import { csvLink } from "../ui/csv-link.js";
import { links, reloadScreen } from "../ui/links.js";
import { columns, row, screenHeading, stack } from "../ui/parts.js";
import { describeTournamentOptions, describeTournamentStatus } from "../words/options.js";
import { formatList, knownDisplayNames, t, textIfKnown } from "../words/words.js";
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
import {
  describeTieBreak,
  describeWhyNotWon,
  describeWinners,
  standingsTable,
} from "./standings.js";

/** @import { PollOptions } from "../../sdk/src/live/connection.js" */

/** The polls are spaced out, because a large tournament changes many times a second. */
const MIN_POLL_INTERVAL_SECONDS = 1;

/**
 * Show the tournament that the address names, and keep it up to date until it is over.
 * @param {import("../ui/links.js").ScreenContext} screen
 */
export async function showTournament({ main, subject: id, signal }) {
  let tournament = await api().tournaments.get(id, { signal });
  const { organiser } = tournament;
  await fetchDisplayNames([organiser], signal);
  const gamesLoader = new TournamentGamesLoader(id, signal);
  /** @type {Api.TournamentGame[]} */
  let games = [];
  const status = h("p", { class: "lead", role: "status" });
  const explanation = h("p", { role: "status" });
  const clock = h("strong", { role: "timer" });
  const countdown = h("p", {}, t("tournament.next_round"), " ", clock);
  runClock(connection, clock, () => tournament.next_round_at, signal);
  const [buttons, standings, cross, removal] = [row(), h("div"), h("div"), h("div")];
  const invited = softText();
  const standingsLink = csvLink(t("csv.standings"), `/v1/tournaments/${id}`);
  const standingsPanel = panel(t("tournament.standings"), standings, standingsLink);
  const crossPanel = panel(t("cross.title"), cross);
  const roundGames = roundGamesPanel();
  roundGames.element.append(csvLink(t("csv.games"), `/v1/tournaments/${id}/games`));
  setChildren(
    main,
    screenHeading(tournament.name),
    softText(
      joinFacts(
        t("tournament.by", { name: withHandle(organiser, knownDisplayNames.get(organiser)) }),
        describeTournamentOptions(tournament),
      ),
    ),
    invited,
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
        describeWhyNotWon(tournament),
        describeTieBreak(tournament),
        textIfKnown(`tournament.stalled.${tournament.stalled}`),
      ),
    );
    countdown.hidden = !tournament.next_round_at;
  }

  /**
   * Keep this version of the tournament unless it is out of date, and draw the status, controls and
   * standings.
   * @param {Api.Tournament} newer
   */
  function draw(newer) {
    if (newer.version >= tournament.version) tournament = newer;
    drawStatus();
    const names =
      tournament.options.invite?.filter((name) => !tournament.barred.includes(name)) ?? [];
    invited.hidden = !names.length;
    setText(invited, t("tournament.invited", { names: formatList(names) }));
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
    standingsLink.hidden =
      crossPanel.hidden =
      roundGames.element.hidden =
        tournament.round === null;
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
      if (gamesLoader.areAllFinished && ["finished", "cancelled"].includes(tournament.status)) {
        return;
      }
      await pause(MIN_POLL_INTERVAL_SECONDS, signal);
      const poll = (/** @type {PollOptions} */ options) =>
        api().tournaments.get(id, { after, ...options });
      draw(await connection.pollOnce(poll, signal));
    }
  } catch (error) {
    if (!isProblem(error, "invalid_request")) throw error;
    // The service is behind this page, because a failover lost the last changes.
    reloadScreen();
  }
}

/**
 * Call `redraw`, and give the holder's new table the old one's sideways scroll and keyboard focus.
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
