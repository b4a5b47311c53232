/** @file This module shows a text with a button that copies it. */

import { h } from "../../sdk/src/ui/dom.js";
import { t } from "../words/words.js";
import { fullUrl } from "./links.js";
import { button, row } from "./parts.js";

/**
 * Copy an input's text, and return true if that worked. If not, the text is left showing and
 * selected.
 * @param {HTMLInputElement} input
 */
async function copyToClipboard(input) {
  try {
    await navigator.clipboard.writeText(input.value);
    return true;
  } catch {
    // Plain HTTP has no clipboard API, and the older command copies only what is shown.
    const [{ type }, pressed] = [input, /** @type {HTMLElement | null} */ (document.activeElement)];
    input.type = "text";
    input.focus();
    input.setSelectionRange(0, input.value.length);
    const isCopied = document.execCommand("copy");
    if (!isCopied) return false;
    input.type = type;
    pressed?.focus();
    return true;
  }
}

/**
 * Return the input with a button that copies its text, and then calls `afterCopy`.
 *
 * A hidden text is left showing if it has to be copied by hand.
 * @type {(input: HTMLInputElement, label: string, afterCopy?: () => unknown) => HTMLElement}
 */
export function withCopyButton(input, label, afterCopy) {
  const outcome = h("small", { role: "status" });
  const copy = async () => {
    outcome.textContent = t((await copyToClipboard(input)) ? "copy.done" : "copy.by_hand");
    afterCopy?.();
  };
  // What was copied is no longer what the input shows.
  input.addEventListener("change", () => (outcome.textContent = ""));
  return h("div", { class: "copyable" }, row(input, button(label, copy)), outcome);
}

/**
 * Return a read-only input that holds the full URL of one of the page's addresses.
 * @type {(label: string, hash: string) => HTMLInputElement}
 */
export function linkInput(label, hash) {
  return h("input", {
    readonly: true,
    value: fullUrl(hash),
    "aria-label": label,
  });
}

/**
 * Return the full URL of one of the page's addresses, with a button that copies it.
 * @type {(label: string, hash: string) => HTMLElement}
 */
export const copyableLink = (label, hash) => withCopyButton(linkInput(label, hash), t("copy.link"));
