/**
 * @file This module builds forms.
 *
 * They leave validation to the service, whose refusals the page can say in its own language.
 */

import { QuatroError } from "../../sdk/src/errors.js";
import { h } from "../../sdk/src/ui/dom.js";
import { isAbort } from "../../sdk/src/ui/message.js";
import { explain } from "../../sdk/src/words/refusals.js";
import { words } from "../words/words.js";
import { message } from "./message.js";

/** @import { Child } from "../../sdk/src/ui/dom.js" */

let fieldCount = 0;

/**
 * Return a control with its label and, if given, a line of help.
 * @type {(label: string, control: HTMLElement, help?: string) => HTMLElement}
 */
export function field(label, control, help) {
  control.id = `field-${(fieldCount += 1)}`;
  if (help) control.setAttribute("aria-describedby", `${control.id}-help`);
  return h(
    "div",
    { class: control.matches("[type=checkbox]") ? "field check" : "field" },
    h("label", { for: control.id }, label),
    control,
    help && h("small", { id: `${control.id}-help` }, help),
  );
}

/**
 * Return the fields side by side.
 * @type {(...fields: Child[]) => HTMLElement}
 */
export const fieldPair = (...fields) => h("div", { class: "pair" }, ...fields);

/**
 * Return a select of `[value, text]` options, with the `chosen` value selected.
 * @type {(options: [string | number, string][], chosen?: string | number) => HTMLSelectElement}
 */
export function select(options, chosen) {
  const choices = options.map(([value, text]) =>
    h("option", { value, selected: value === chosen }, text),
  );
  return h("select", {}, choices);
}

/** @type {(numbers: number[], chosen: number) => HTMLSelectElement} */
export const numberSelect = (numbers, chosen) =>
  select(
    numbers.map((each) => [each, String(each)]),
    chosen,
  );

export const checkbox = (checked = false) => h("input", { type: "checkbox", checked });

export const numberInput = (value = "") =>
  h("input", { inputmode: "numeric", autocomplete: "off", value });

/** Return a text input without automatic capitals, completion or spell checking. */
export const plainInput = (value = "") =>
  h("input", { value, autocapitalize: "none", autocomplete: "off", spellcheck: "false" });

/**
 * Return the whole number that was typed, or null if the input is empty.
 *
 * For any other text, throw an error about the request's field `name`, as the service would.
 * @type {(input: HTMLInputElement, name: string) => number | null}
 */
export function readWholeNumber(input, name) {
  const text = input.value.normalize("NFKC").trim();
  if (!text) return null;
  if (/^\d{1,9}$/.test(text)) return Number(text);
  const faults = [{ field: name, reason: "whole" }];
  throw new QuatroError({ status: 422, code: "invalid_request", params: { faults } });
}

/**
 * Return a form with these fields and a button, which calls `submit`.
 *
 * If `submit` throws, the reason shows beside the button, and what was typed stays.
 * @type {(label: string, submit: () => unknown, ...fields: Child[]) => HTMLFormElement}
 */
export function form(label, submit, ...fields) {
  const refusal = h("p", { class: "refusal", role: "status" });
  const send = message.guard(async () => {
    refusal.textContent = "";
    try {
      await submit();
    } catch (error) {
      if (isAbort(error)) return;
      refusal.textContent = explain(words, error);
      refusal.scrollIntoView({ block: "nearest" });
    }
  });
  /** @param {SubmitEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    send(event);
  };
  return h(
    "form",
    { novalidate: true, onsubmit },
    ...fields,
    h("button", { class: "primary" }, label),
    refusal,
  );
}
