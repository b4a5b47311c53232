/** @file This module lists the games of one round of a tournament. */

import { h, setChildrenIfChanged } from "../../sdk/src/ui/dom.js";
import { panel } from "../../sdk/src/ui/parts.js";
import { joinFacts } from "../../sdk/src/words/words.js";
import { signedInPlayer } from "../saved/account.js";
import { field } from "../ui/forms.js";
import { links } from "../ui/links.js";
import { SteadyList } from "../ui/steady-list.js";
import { entrantNames } from "../words/names.js";
import { t, textIfKnown } from "../words/words.js";

/**
 * Return a panel with one round's games, and a `show` function that gives it the latest data.
 *
 * The panel follows the current round until the viewer chooses one.
 */
export function roundGamesPanel() {
  /** @type {(round: number) => import("../ui/steady-list.js").Row[]} */
  let rowsOfRound = () => [];
  let hasChosenRound = false;
  const roundSelect = h("select");

  /** @param {number} count */
  async function load(count) {
    const rows = rowsOfRound(Number(roundSelect.value));
    return { rows: rows.slice(0, count), hasMore: rows.length > count };
  }

  const list = new SteadyList({ load, empty: t("tournament.no_games") });
  roundSelect.addEventListener("change", () => {
    hasChosenRound = true;
    list.update({ afresh: true });
  });

  /** @type {(tournament: Api.Tournament, games: Api.TournamentGame[]) => void} */
  function show({ round, standings, status }, games) {
    const names = entrantNames(standings);
    const all = games.map((game, index) => ({ game, key: String(index) }));
    rowsOfRound = (wanted) =>
      all
        .filter(({ game }) => game.round === wanted)
        .map(({ game, key }) => gameRow(game, key, names, status === "cancelled"));
    const previousRound = roundSelect.value;
    const rounds = Array.from({ length: round ?? 0 }, (_, index) => index + 1);
    setChildrenIfChanged(roundSelect, round, () =>
      rounds.map((each) => h("option", { value: each }, t("tournament.round", { round: each }))),
    );
    roundSelect.value = hasChosenRound ? previousRound : String(round);
    list.update({ afresh: roundSelect.value !== previousRound });
  }

  return {
    element: panel(
      t("player.games"),
      field(t("tournament.which_round"), roundSelect),
      list.element,
    ),
    show,
  };
}

/**
 * Return the row for a tournament's game. `names` maps each entrant's name to the name to show.
 * @type {(game: Api.TournamentGame, key: string, names: Map<string, string>,
 *   isCancelled: boolean) => import("../ui/steady-list.js").Row}
 */
function gameRow(
  { game: id, names: entrants, status, ending, winner, counts },
  key,
  names,
  isCancelled,
) {
  const note = isCancelled && !counts && ending !== "aborted" && t("ending.after_cancel");
  const shownNames = entrants.map((name) => names.get(name) ?? name);
  const title = shownNames.join(" – ");
  if (status !== "finished" && id) {
    const urgent = entrants.includes(signedInPlayer()?.name ?? "");
    const label = t(urgent ? "own.play" : "watch");
    return {
      key,
      title,
      detail: joinFacts(t("tournament.in_play"), note),
      label,
      href: links.game(id),
      urgent,
    };
  }
  const bothLost = winner === null && (ending === "walkover" || ending === "no_show");
  const kind = bothLost ? "unplayed" : ending;
  const detail =
    textIfKnown(`ending.${kind}`, { name: winner === null ? "" : shownNames[winner] }) ?? "";
  return {
    key,
    title,
    detail: joinFacts(detail, note),
    label: id ? t("replay.button") : "",
    href: id ? links.replay(id) : undefined,
  };
}
