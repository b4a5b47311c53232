/** @file This module celebrates a win with a burst of the tiles' four shapes. */

import { prefersReducedMotion } from "../table/tile.js";
import { h } from "../ui/dom.js";

const COLORS = ["red", "green", "blue", "yellow"];
const PIECES = 72;

/**
 * Throw confetti up from the bottom of an element, unless the person has asked for less motion.
 * @param {HTMLElement} rack
 */
export function throwConfetti(rack) {
  if (prefersReducedMotion()) return;
  const { clientWidth: width, clientHeight: height } = rack;
  const layer = rack.appendChild(h("div", { class: "confetti" }));
  const flights = Array.from({ length: PIECES }, (_, index) => {
    const piece = layer.appendChild(h("i", { class: COLORS[index % COLORS.length] }));
    const [x, y] = [(Math.random() - 0.5) * width, (0.45 + 0.55 * Math.random()) * height];
    const spin = (Math.random() - 0.5) * 1000;
    const path = [
      { transform: "none", easing: "cubic-bezier(.1,.8,.3,1)" },
      {
        transform: `translate(${0.8 * x}px,${-y}px) rotate(${spin / 2}deg)`,
        offset: 0.4,
        easing: "ease-in",
      },
      { transform: `translate(${x}px,0) rotate(${spin}deg)` },
    ];
    // The first pieces wait for the winning tile to land.
    const timing = { delay: 400 + 6 * index, duration: 1900 + 900 * Math.random(), id: "confetti" };
    return piece.animate(path, timing).finished;
  });
  Promise.allSettled(flights).then(() => layer.remove());
}
