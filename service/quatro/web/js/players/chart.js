/** @file This module draws a player's rating, game by game, as a line. */

import { h, svg } from "../../sdk/src/ui/dom.js";
import { softText } from "../../sdk/src/ui/parts.js";
import { formatDate, t } from "../words/words.js";

const [WIDTH, HEIGHT] = [400, 200];
const PLOT = { left: 48, right: WIDTH - 8, top: 10, bottom: HEIGHT - 28 };
const MAX_DOTS = 40;

/**
 * Return a chart of the rating after each rated game, or a note if there is no such game.
 * @param {Api.Record[]} records The player's games, oldest first.
 */
export function ratingChart(records) {
  const ratedRecords = records.filter(({ rating_after }) => rating_after !== null);
  if (!ratedRecords.length) return softText(t("chart.empty"));
  const ratings = [
    ratedRecords[0].rating_before,
    ...ratedRecords.map((each) => each.rating_after),
  ].map(Number);
  const ticks = ticksAround(Math.min(...ratings), Math.max(...ratings));
  const [low, high] = [ticks[0], ticks[ticks.length - 1]];
  /** @param {number} rating */
  const y = (rating) => PLOT.bottom - ((rating - low) / (high - low)) * (PLOT.bottom - PLOT.top);
  const points = ratings.map((rating, index) => [
    PLOT.left + (index / ratedRecords.length) * (PLOT.right - PLOT.left),
    y(rating),
  ]);
  const summary = t("chart.summary", {
    count: ratedRecords.length,
    first: Math.round(ratings[0]),
    last: Math.round(ratings[ratedRecords.length]),
  });
  const chart = svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": summary },
    ticks.map((tick) => [
      svg("line", { x1: PLOT.left, x2: PLOT.right, y1: y(tick), y2: y(tick) }),
      svg("text", { x: PLOT.left - 8, y: y(tick) + 4, "text-anchor": "end" }, tick),
    ]),
    svg("polyline", { points: points.join(" ") }),
    points.length <= MAX_DOTS && points.map(([cx, cy]) => svg("circle", { cx, cy, r: 3 })),
    svg("text", { x: PLOT.left, y: HEIGHT - 6 }, formatDate(ratedRecords[0].finished_at)),
    svg(
      "text",
      { x: PLOT.right, y: HEIGHT - 6, "text-anchor": "end" },
      formatDate(ratedRecords[ratedRecords.length - 1].finished_at),
    ),
  );
  return h("figure", {}, chart, h("figcaption", {}, summary));
}

/**
 * Return a few round numbers for an axis, from at or under `minimum` to over `maximum`.
 * @type {(minimum: number, maximum: number) => number[]}
 */
function ticksAround(minimum, maximum) {
  const step = [10, 20, 50, 100, 200, 500].find((each) => (maximum - minimum) / each <= 4) ?? 1000;
  const first = Math.floor(minimum / step);
  const count = Math.floor(maximum / step) + 2 - first;
  return Array.from({ length: count }, (_, index) => (first + index) * step);
}
