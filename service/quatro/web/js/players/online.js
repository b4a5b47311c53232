// The players who are there now, and a way to find any other.

import { get } from "../api.js";
import { firstOf } from "../live/pages.js";
import { me } from "../saved/account.js";
import { fill } from "../ui/dom.js";
import { field, form, plainInput } from "../ui/forms.js";
import { go, links } from "../ui/links.js";
import { columns, heading, panel } from "../ui/parts.js";
import { SteadyList } from "../ui/steady-list.js";
import { facts, t } from "../words/words.js";
import { findPlayer } from "./player.js";
import { tellRating } from "./standing.js";

/** @param {import("../ui/links.js").Screen} screen */
export async function showOnline({ main, signal }) {
  /** @param {number} count */
  async function load(count) {
    // One more, since the reader may be among them.
    const { items, hasMore } = await firstOf(count + 1, (page) =>
      get("/v1/players", { query: { online: true, ...page }, signal }),
    );
    return {
      rows: items.filter(({ name, bot }) => !bot && name !== me()?.name).map(rowOf),
      hasMore,
    };
  }

  const list = new SteadyList({ load, empty: t("online.empty"), step: 20 });
  const name = plainInput();
  const find = async () => go(links.player((await findPlayer(name.value, signal)).name));
  fill(
    main,
    heading(t("online.title")),
    columns(
      panel(t("online.find"), form(t("online.look_up"), find, field(t("online.name"), name))),
      panel(t("online.now"), list.element),
    ),
  );
  await list.update();
  await list.keepFresh(signal);
}

/** @param {Api.Player} player */
function rowOf(player) {
  const { name, provisional } = player;
  return {
    key: name,
    title: name,
    detail: facts(tellRating(player), provisional && t("leaderboard.provisional")),
    label: t("challenge.button"),
    href: links.challenge(name),
  };
}
