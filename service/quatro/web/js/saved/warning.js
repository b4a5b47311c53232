// The card that says that this browser will forget its seats.

import { drawCard } from "../ui/cards.js";
import { button } from "../ui/parts.js";
import { t } from "../words/words.js";
import { storageLifetime } from "./storage.js";

let isClosed = false;

/** @type {() => import("../ui/cards.js").Card | undefined} */
export function storageCard() {
  const lifetime = storageLifetime();
  if (isClosed || lifetime === "always") return;
  const close = button(t("close"), () => {
    isClosed = true;
    drawCard();
  });
  return { key: lifetime, text: t(`storage.${lifetime}`), buttons: [close], isQuiet: true };
}
