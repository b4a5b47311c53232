/**
 * @file This module is the screen that lists the players who are online, and finds any other by
 * name.
 */

import { setChildren } from "../../sdk/src/ui/dom.js";
import { panel } from "../../sdk/src/ui/parts.js";
import { joinFacts } from "../../sdk/src/words/words.js";
import { api } from "../api.js";
import { fetchFirstItems } from "../live/pages.js";
import { signedInPlayer } from "../saved/account.js";
import { field, form, plainInput } from "../ui/forms.js";
import { links, navigate } from "../ui/links.js";
import { columns, screenHeading } from "../ui/parts.js";
import { SteadyList } from "../ui/steady-list.js";
import { t } from "../words/words.js";
import { findPlayer } from "./player.js";
import { describeRating, playerName } from "./standing.js";

/** @param {import("../ui/links.js").ScreenContext} screen */
export async function showOnline({ main, signal }) {
  /** @param {number} count */
  async function load(count) {
    // One more player is fetched, since the viewer may be among them and is left out.
    const { items, hasMore } = await fetchFirstItems(count + 1, (page) =>
      api().players.list({ online: true, ...page, signal }),
    );
    return {
      rows: items.filter(({ name, bot }) => !bot && name !== signedInPlayer()?.name).map(playerRow),
      hasMore,
    };
  }

  const list = new SteadyList({ load, empty: t("online.empty"), step: 20 });
  const name = plainInput();
  const find = async () => navigate(links.player((await findPlayer(name.value, signal)).name));
  setChildren(
    main,
    screenHeading(t("online.title")),
    columns(
      panel(t("online.find"), form(t("online.look_up"), find, field(t("online.name"), name))),
      panel(t("online.now"), list.element),
    ),
  );
  await list.update();
  await list.keepFresh(signal);
}

/** @param {Api.Player} player */
function playerRow(player) {
  const { name, provisional } = player;
  return {
    key: name,
    title: playerName(player),
    detail: joinFacts(describeRating(player), provisional && t("leaderboard.provisional")),
    label: t("challenge.button"),
    href: links.challenge(name),
  };
}
