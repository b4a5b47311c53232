// One tournament, live: what you can do in it, its standings, its cross-table and its games.

import { get, isProblem } from "../api.js";
import { runClock } from "../game/clock.js";
import { nextAnswer } from "../live/follow.js";
import { pause } from "../live/pause.js";
import { copyableLink } from "../ui/copy.js";
import { fill, h, refill, setText } from "../ui/dom.js";
import { links, showAgain } from "../ui/links.js";
import { aside, columns, heading, panel, row, stack } from "../ui/parts.js";
import { tournamentStatus, tournamentTerms } from "../words/terms.js";
import { facts, list, maybe, sentences, t } from "../words/words.js";
import { controls, ownBye, ownPart, removable, removalForm } from "./controls.js";
import { crossTable } from "./cross-table.js";
import { Fixtures } from "./fixtures.js";
import { roundList } from "./round-list.js";
import { standingsTable, tieBreak, winners } from "./standings.js";

const LEAST_SECONDS_BETWEEN = 1; // a large tournament changes many times a second

/** @param {import("../ui/links.js").Screen} screen */
export async function showTournament({ main, subject: id, signal }) {
  let tournament = await get("/v1/tournaments/{id}", { path: { id }, signal });
  const fixtures = new Fixtures(id, signal);
  /** @type {Api.TournamentGame[]} */
  let all = [];
  const status = h("p", { class: "lead", role: "status" });
  const why = h("p", { role: "status" });
  const clock = h("strong", { role: "timer" });
  const rest = h("p", {}, t("tournament.next_round"), " ", clock);
  runClock(clock, () => tournament.next_round_at, signal);
  const [buttons, standings, cross, removal] = [row(), h("div"), h("div"), h("div")];
  const { invite } = tournament.options;
  const standingsPanel = panel(t("tournament.standings"), standings);
  const crossPanel = panel(t("cross.title"), cross);
  const games = roundList();
  fill(
    main,
    heading(tournament.name),
    aside(facts(t("tournament.by", { name: tournament.organiser }), tournamentTerms(tournament))),
    invite && aside(t("tournament.invited", { names: list(invite) })),
    h("div", { class: "state" }, status, why, rest),
    stack(
      buttons,
      columns(
        stack(standingsPanel, removal),
        stack(
          games.element,
          panel(t("tournament.share"), copyableLink(t("tournament.link"), links.tournament(id))),
        ),
      ),
      crossPanel,
    ),
  );

  function drawStatus() {
    const parts = [winners(tournament), ownBye(tournament, all), ownPart(tournament)];
    setText(status, sentences(`${tournamentStatus(tournament)}.`, ...parts));
    setText(
      why,
      sentences(tieBreak(tournament), maybe(`tournament.stalled.${tournament.stalled}`)),
    );
    rest.hidden = !tournament.next_round_at;
  }

  /** @param {Api.Tournament} newer */
  function draw(newer) {
    if (newer.version >= tournament.version) tournament = newer;
    drawStatus();
    refill(buttons, [tournament.status, ownPart(tournament)], () =>
      controls(tournament, draw, signal),
    );
    refill(removal, removable(tournament), () => removalForm(tournament, draw, signal));
    keepingPlace(standings, () =>
      refill(standings, tournament.version, () => standingsTable(tournament)),
    );
    const title = tournament.round === null ? "tournament.entrants" : "tournament.standings";
    setText(standingsPanel.children[0], t(title));
    crossPanel.hidden = games.element.hidden = tournament.round === null;
  }

  draw(tournament);
  try {
    for (;;) {
      const { version: after } = tournament;
      if (tournament.round !== null) {
        all = await fixtures.load();
        drawStatus();
        keepingPlace(cross, () =>
          refill(cross, [after, fixtures.areSettled], () => crossTable(tournament, all)),
        );
        games.show(tournament, all);
      }
      if (fixtures.areSettled && ["finished", "cancelled"].includes(tournament.status)) return;
      await pause(LEAST_SECONDS_BETWEEN, signal);
      /** @type {(wait: {}, sending: import("../api.js").Sending) => Promise<Api.Tournament>} */
      const ask = (wait, sending) =>
        get("/v1/tournaments/{id}", { path: { id }, query: { after, ...wait }, ...sending });
      draw(await nextAnswer(ask, signal));
    }
  } catch (error) {
    if (!isProblem(error, "invalid_request")) throw error;
    showAgain(); // a failover lost the last changes
  }
}

/**
 * A table that is drawn again must not lose how far it was scrolled, nor the keyboard's focus.
 * @type {(holder: HTMLElement, redraw: () => void) => void}
 */
function keepingPlace(holder, redraw) {
  const before = holder.querySelector(".scrolls");
  const left = before?.scrollLeft ?? 0;
  const hadFocus = holder.contains(document.activeElement);
  redraw();
  const after = /** @type {HTMLElement | null} */ (holder.querySelector(".scrolls"));
  if (!after || after === before) return;
  after.scrollLeft = left;
  if (hadFocus) after.focus({ preventScroll: true });
}
