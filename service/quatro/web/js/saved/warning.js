/** @file This module warns that this browser will forget its seats. */

import { drawCard } from "../ui/cards.js";
import { button } from "../ui/parts.js";
import { t } from "../words/words.js";
import { storageLifetime } from "./storage.js";

let isClosed = false;

/**
 * Return the card that warns of storage that does not last, unless it does last or the card was
 * closed.
 * @type {() => import("../ui/cards.js").Card | undefined}
 */
export function storageCard() {
  const lifetime = storageLifetime();
  if (isClosed || lifetime === "always") return;
  const close = button(t("close"), () => {
    isClosed = true;
    drawCard();
  });
  return { key: lifetime, text: t(`storage.${lifetime}`), buttons: [close], isQuiet: true };
}
