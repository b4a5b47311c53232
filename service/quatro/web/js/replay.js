// A finished game, one move at a time, with every hand open.

import { gamePath, request } from "./api.js";
import { fill, h } from "./dom.js";
import { Stage } from "./stage.js";
import { t, verdict } from "./words.js";

// The deal is step 0. A new round is a step of its own, so that the last one's line can be seen.
function stepsOf(events) {
  const steps = [[]];
  let dealt = false;
  for (const event of events) {
    if (dealt && ["placed", "swapped", "exchanged", "left", "round_started"].includes(event.type)) steps.push([]);
    dealt ||= event.type === "round_started";
    steps.at(-1).push(event);
  }
  return steps;
}

export async function showReplay(main, id, signal) {
  const replay = await request("GET", `${gamePath(id)}/replay`, { signal });
  const steps = stepsOf(replay.events);
  const last = steps.length - 1;
  const stage = new Stage({ openHands: true });
  const slider = h("input", { type: "range", min: 0, max: last, value: 0, "aria-label": t("history") });
  let shown = -1;
  let drawing = false;

  async function catchUp() {
    if (drawing) return;
    drawing = true;
    while (shown !== slider.valueAsNumber) {
      const step = slider.valueAsNumber;
      const onward = step === shown + 1;
      if (!onward) stage.reset();
      stage.say(t("step", { step, steps: last }));
      await stage.run(onward ? steps[step] : steps.slice(0, step + 1).flat(), replay, onward && step > 0);
      if (step === last) stage.say(verdict(replay.result, stage.scene.names));
      shown = step;
    }
    drawing = false;
  }

  function go(by) {
    slider.valueAsNumber += by;
    catchUp();
  }

  const button = (label, by) => h("button", { type: "button", onclick: () => go(by) }, t(label));
  slider.addEventListener("input", catchUp);
  const onKey = ({ key, target }) => target !== slider && go({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0);
  addEventListener("keydown", onKey, { signal });
  stage.play.append(
    h("div", { class: "row" }, button("previous", -1), slider, button("next", 1)),
    h("div", { class: "row" }, h("a", { href: `#/game/${id}` }, t("back"))),
  );
  await catchUp();
  fill(main, stage.element);
}
