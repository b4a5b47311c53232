import { request } from "./api.js";
import { action, h, panel } from "./dom.js";
import { t } from "./words.js";

export function leaderboard(signal) {
  const rows = h("tbody");
  const shown = new Set(); // a name comes again if its rating falls between two pages
  // The ranked players come first.
  let [provisional, cursor] = [false, ""];
  const load = action(async function next() {
    const page = await request("GET", `/v1/leaderboard?limit=10&provisional=${provisional}&cursor=${cursor}`, { signal });
    for (const player of page.items.filter(({ name }) => !shown.has(name))) {
      shown.add(player.name);
      rows.append(row(player));
    }
    more.hidden = provisional && !page.next_cursor;
    cursor = page.next_cursor ?? "";
    if (!cursor && !provisional) {
      provisional = true;
      await next();
    }
  });
  const more = h("button", { type: "button", hidden: true, onclick: load }, t("more"));
  const head = ["#", t("player"), t("rating"), t("record")].map((title) => h("th", { scope: "col" }, title));
  load();
  return panel(t("leaderboard"), h("table", {}, h("thead", {}, h("tr", {}, head)), rows), more);
}

function row({ name, bot, rating, uncertainty, wins, draws, losses, rank }) {
  return h(
    "tr",
    {},
    h("td", {}, rank ?? "?"),
    h("td", {}, h("bdi", {}, name), bot && h("span", { class: "badge" }, t("bot"))),
    h("td", {}, Math.round(rating), h("small", { class: "soft" }, ` ±${Math.round(uncertainty)}`)),
    h("td", {}, `${wins}–${draws}–${losses}`),
  );
}
