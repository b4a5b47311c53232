// A text with a button that copies it.

import { t } from "../words/words.js";
import { h } from "./dom.js";
import { fullUrl } from "./links.js";
import { button, row } from "./parts.js";

/** @param {HTMLInputElement} input */
async function copyFrom(input) {
  try {
    await navigator.clipboard.writeText(input.value);
    return true;
  } catch {
    // Plain HTTP has no clipboard API, and the older command copies only what is shown.
    const { type } = input;
    input.type = "text";
    input.focus();
    input.setSelectionRange(0, input.value.length);
    const isCopied = document.execCommand("copy");
    if (isCopied) input.type = type;
    return isCopied;
  }
}

/**
 * A hidden text is left showing if it has to be copied by hand.
 * @type {(input: HTMLInputElement, label: string, afterwards?: () => unknown) => HTMLElement}
 */
export function copyable(input, label, afterwards) {
  const outcome = h("small", { role: "status" });
  const copy = async () => {
    outcome.textContent = t((await copyFrom(input)) ? "copy.done" : "copy.by_hand");
    afterwards?.();
  };
  return h("div", { class: "copyable" }, row(input, button(label, copy)), outcome);
}

/** @type {(label: string, hash: string) => HTMLInputElement} */
export function linkInput(label, hash) {
  return h("input", {
    readonly: true,
    value: fullUrl(hash),
    "aria-label": label,
  });
}

/** @type {(label: string, hash: string) => HTMLElement} */
export const copyableLink = (label, hash) => copyable(linkInput(label, hash), t("copy.link"));
