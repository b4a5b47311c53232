// Elements are built from text nodes only, so a player's name can never become markup.

import { Problem } from "./api.js";
import { explain } from "./words.js";

export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  fill(element, ...children);
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter((child) => child || child === 0));
}

// Like `fill`, but leaves the children, and so the keyboard's focus, alone while `key` is the same.
export function refill(element, key, build) {
  const text = JSON.stringify(key);
  if (element.filledFor === text) return;
  element.filledFor = text;
  fill(element, build());
}

export const panel = (title, ...children) => h("section", { class: "panel" }, h("h2", {}, title), ...children);

let noticeTimer;

export function notify(text, seconds = 8) {
  const notice = document.querySelector("#notice");
  notice.textContent = text;
  clearTimeout(noticeTimer);
  if (seconds) noticeTimer = setTimeout(() => (notice.textContent = ""), seconds * 1000);
}

// Wraps a handler: it runs once at a time, and a refusal is explained.
export function action(handler) {
  let running = false;
  return async (...values) => {
    if (running) return;
    running = true;
    try {
      await handler(...values);
    } catch (error) {
      if (error instanceof Problem) notify(explain(error));
      else if (error.name !== "AbortError") throw error;
    } finally {
      running = false;
    }
  };
}
