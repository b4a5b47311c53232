/** @file This module turns a player's finished game into a row of a list. */

import { joinFacts } from "../../sdk/src/words/words.js";
import { links } from "../ui/links.js";
import { listNames } from "../words/names.js";
import { formatDateAndTime, t, textIfKnown } from "../words/words.js";

/** @type {(record: Api.Record) => import("../ui/steady-list.js").Row} */
export function recordRow(record) {
  const { id, seat, seats, outcome, rating_before: before, rating_after: after } = record;
  const others = seats.filter((_, number) => number !== seat);
  const rating =
    before !== null && after !== null && `${Math.round(before)} → ${Math.round(after)}`;
  return {
    key: `${id}:${seat}`,
    title: t("own.against", { names: listNames(others, seats) }),
    detail: joinFacts(
      textIfKnown(`outcome.${outcome}`),
      rating,
      record.tournament && t("tournament.one"),
      formatDateAndTime(record.finished_at),
    ),
    label: t(record.replay ? "replay.button" : "replay.expired"),
    href: record.replay ? links.replay(id) : undefined,
  };
}
