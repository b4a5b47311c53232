// The page's language, and the game in sentences.

import en from "./en.js";
import fr from "./fr.js";

const languages = { en, fr };

export const language = navigator.languages.map((tag) => tag.slice(0, 2)).find((code) => code in languages) ?? "en";

export function t(key, values = {}) {
  const text = languages[language][key] ?? key;
  return text.replace(/{(\w+)}/g, (_, name) => values[name]);
}

export const list = (items) => new Intl.ListFormat(language).format(items.map(String));

// The marks keep a right-to-left name from turning the sentence around it.
export const isolated = (name) => `\u2068${shortened(name)}\u2069`;

function shortened(name = "") {
  const letters = Array.from(new Intl.Segmenter().segment(name), ({ segment }) => segment);
  return letters.length > 20 ? `${letters.slice(0, 18).join("")}…` : name;
}

// The service's own names are in English, and several seats may have the same one.
export function seatName({ seat, name }, seats) {
  const bot = seats.find((each) => each.seat === seat)?.bot;
  const shown = bot ? t(bot) : name === "Guest" ? t("guest") : name;
  const namesakes = seats.filter((each) => each.seat < seat && each.name === name).length;
  return namesakes ? `${shown} ${namesakes + 1}` : shown;
}

export function tileName(tile) {
  const name = t("tile", { color: t(tile.color), number: tile.number });
  return tile.action ? `${name} (${t(tile.action)})` : name;
}

// A refusal's own `detail` is in English, and names tiles by their codes.
export function explain(problem) {
  const own = languages[language][`problem.${problem.code}`];
  return own ?? problem.message;
}

export function tell(event, names) {
  const name = isolated(names[event.seat ?? event.winner]);
  const tiles = event.tiles && list(event.tiles.map(tileName));
  switch (event.type) {
    case "joined":
      return t("log.joined", { name });
    case "left":
      return t(event.reason === "timeout" ? "log.timeout" : "log.left", { name });
    case "round_started":
      return t("log.round", event);
    case "placed": {
      const placed = t("log.placed", { name, tile: tileName(event.tile), column: event.column });
      return event.pushed_out ? `${placed} ${t("log.pushed", { tile: tileName(event.pushed_out) })}` : placed;
    }
    case "swapped":
      return t("log.swapped", { name, columns: list(event.columns) });
    case "exchanged":
      return t("log.exchanged", { name });
    case "taken":
      return t("log.taken", { name, tiles: tiles ?? t(event.count === 1 ? "one_tile" : "two_tiles") });
    case "round_ended":
      return event.line ? t(`log.line.${event.line.match}`, { name, points: event.points }) : t("log.draw");
    default:
      return null;
  }
}

export function verdict({ winners, reason }, names, you) {
  if (!winners.length) return t(`result.${reason}`);
  const how = t(`result.${reason}`);
  if (winners.length === 1 && winners[0] === you) return t("you_win", { how });
  const named = list(winners.map((seat) => isolated(names[seat])));
  return t(winners.length === 1 ? "wins" : "win", { names: named, how });
}
