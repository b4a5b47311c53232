// A rating, game by game, as a line.

import { h, svg } from "../ui/dom.js";
import { aside } from "../ui/parts.js";
import { date, t } from "../words/words.js";

const [WIDTH, HEIGHT] = [400, 200];
const PLOT = { left: 48, right: WIDTH - 8, top: 10, bottom: HEIGHT - 28 };
const MOST_DOTS = 40;

/** @param {Api.Record[]} records Oldest first. */
export function ratingChart(records) {
  const counted = records.filter(({ rating_after }) => rating_after !== null);
  if (!counted.length) return aside(t("chart.empty"));
  const ratings = [counted[0].rating_before, ...counted.map((each) => each.rating_after)].map(
    Number,
  );
  const ticks = ticksAround(Math.min(...ratings), Math.max(...ratings));
  const [low, high] = [ticks[0], ticks[ticks.length - 1]];
  /** @param {number} rating */
  const y = (rating) => PLOT.bottom - ((rating - low) / (high - low)) * (PLOT.bottom - PLOT.top);
  const points = ratings.map((rating, index) => [
    PLOT.left + (index / counted.length) * (PLOT.right - PLOT.left),
    y(rating),
  ]);
  const summary = t("chart.summary", {
    count: counted.length,
    first: Math.round(ratings[0]),
    last: Math.round(ratings[counted.length]),
  });
  const chart = svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": summary },
    ticks.map((tick) => [
      svg("line", { x1: PLOT.left, x2: PLOT.right, y1: y(tick), y2: y(tick) }),
      svg("text", { x: PLOT.left - 8, y: y(tick) + 4, "text-anchor": "end" }, tick),
    ]),
    svg("polyline", { points: points.join(" ") }),
    points.length <= MOST_DOTS && points.map(([cx, cy]) => svg("circle", { cx, cy, r: 3 })),
    svg("text", { x: PLOT.left, y: HEIGHT - 6 }, date(counted[0].finished_at)),
    svg(
      "text",
      { x: PLOT.right, y: HEIGHT - 6, "text-anchor": "end" },
      date(counted[counted.length - 1].finished_at),
    ),
  );
  return h("figure", {}, chart, h("figcaption", {}, summary));
}

/**
 * A few round numbers, from at or under `least` to over `most`.
 * @type {(least: number, most: number) => number[]}
 */
function ticksAround(least, most) {
  const step = [10, 20, 50, 100, 200, 500].find((each) => (most - least) / each <= 4) ?? 1000;
  const first = Math.floor(least / step);
  const count = Math.floor(most / step) + 2 - first;
  return Array.from({ length: count }, (_, index) => (first + index) * step);
}
