// The games of one round of a tournament, by default the present one.

import { me } from "../saved/account.js";
import { h, refill } from "../ui/dom.js";
import { field } from "../ui/forms.js";
import { links } from "../ui/links.js";
import { panel } from "../ui/parts.js";
import { SteadyList } from "../ui/steady-list.js";
import { ownName } from "../words/names.js";
import { maybe, t } from "../words/words.js";

export function roundList() {
  /** @type {(round: number) => import("../ui/steady-list.js").Row[]} */
  let rowsOf = () => [];
  let isChosen = false;
  const choice = h("select");

  /** @param {number} count */
  async function load(count) {
    const rows = rowsOf(Number(choice.value));
    return { rows: rows.slice(0, count), hasMore: rows.length > count };
  }

  const list = new SteadyList({ load, empty: t("tournament.no_games") });
  choice.addEventListener("change", () => {
    isChosen = true;
    list.update({ afresh: true });
  });

  /** @type {(tournament: Api.Tournament, games: Api.TournamentGame[]) => void} */
  function show({ round, standings }, games) {
    const names = new Map(standings.map((each) => [each.name, ownName(each)]));
    const all = games.map((game, index) => ({ game, key: String(index) }));
    rowsOf = (wanted) =>
      all
        .filter(({ game }) => game.round === wanted)
        .map(({ game, key }) => rowOf(game, key, names));
    const before = choice.value;
    const rounds = Array.from({ length: round ?? 0 }, (_, index) => index + 1);
    refill(choice, round, () =>
      rounds.map((each) => h("option", { value: each }, t("tournament.round", { round: each }))),
    );
    choice.value = isChosen ? before : String(round);
    list.update({ afresh: choice.value !== before });
  }

  return {
    element: panel(t("player.games"), field(t("tournament.which_round"), choice), list.element),
    show,
  };
}

/**
 * @type {(game: Api.TournamentGame, key: string, names: Map<string, string>) =>
 *   import("../ui/steady-list.js").Row}
 */
function rowOf({ game: id, names: entrants, status, ending, winner }, key, names) {
  const shown = entrants.map((name) => names.get(name) ?? name);
  const title = shown.join(" – ");
  if (status !== "finished" && id) {
    const urgent = entrants.includes(me()?.name ?? "");
    const label = t(urgent ? "own.play" : "watch");
    return { key, title, detail: t("tournament.in_play"), label, href: links.game(id), urgent };
  }
  const bothLost = winner === null && (ending === "walkover" || ending === "no_show");
  const kind = bothLost ? "unplayed" : ending;
  const detail = maybe(`ending.${kind}`, { name: winner === null ? "" : shown[winner] }) ?? "";
  return {
    key,
    title,
    detail,
    label: id ? t("replay.button") : "",
    href: id ? links.replay(id) : undefined,
  };
}
