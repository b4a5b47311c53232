/** @file This module is the Swagger UI plugin for the bar at the foot of the page. */

import { describeGame, owedOperation } from "./advice.js";
import { openCalls } from "./calls.js";
import { followCurrentGame } from "./follow.js";
import { forget, isBlank, memory, seatsIn, useChanges } from "./memory.js";
import { operationAt } from "./spec.js";

/** Return a sentence that lists what the page remembers. */
function describeMemory() {
  const { game, player, pasted, ids } = memory;
  const things = [];
  if (game) {
    things.push(`game ${game.id}`);
    things.push(
      ...seatsIn(game.id)
        .map(({ seat }) => `the token of seat ${seat}`)
        .sort(),
    );
  }
  if (player) things.push(`the token of the player ${player.name}`);
  if (pasted) things.push("the token that you gave to Authorize");
  things.push(...Object.entries(ids).map(([collection, id]) => `${id} in ${collection}`));
  if (things.length === 0) things.push(isBlank() ? "nothing yet" : "earlier games");
  return `This page remembers ${new Intl.ListFormat("en").format(things)}.`;
}

/** Stop the open calls and clear the memory, after asking if that would lose a player's token. */
function forgetAll() {
  const question = `Forget ${memory.player?.name}? A player's token cannot be recovered.`;
  if (memory.player && !confirm(question)) return;
  // The answer to a call that was left open would be remembered afterwards.
  for (const call of openCalls.values()) call.stop();
  forget();
  followCurrentGame();
}

/** Return a plugin that adds a bar, which says what the page remembers and what to do next. */
export function barPlugin({ React, getSystem }) {
  const h = React.createElement;

  /** Unfold an operation, scroll to it and give it the keyboard's focus. */
  function openOperation({ tag, id }) {
    const { layoutActions } = getSystem();
    layoutActions.show(["operations-tag", tag], true);
    layoutActions.show(["operations", tag, id], true);
    requestAnimationFrame(() => {
      const block = document.getElementById(`operations-${tag}-${id.replaceAll(".", "\\.")}`);
      block?.scrollIntoView();
      block?.querySelector("button").focus({ preventScroll: true });
    });
  }

  function Bar() {
    useChanges(React);
    const { game } = memory;
    const next = game ? owedOperation() : operationAt("/v1/games", "post");
    return h(
      "aside",
      { className: "memory", "aria-label": "What this page remembers" },
      h(
        "p",
        { role: "status" },
        game && h("strong", null, `${describeGame(game)} `),
        describeMemory(),
      ),
      next &&
        h(
          "button",
          { className: "btn next", onClick: () => openOperation(next) },
          `Next: ${next.summary}`,
        ),
      !isBlank() && h("button", { className: "btn", onClick: forgetAll }, "Forget"),
    );
  }

  const BaseLayout = (Layout) => (props) =>
    h(React.Fragment, null, h(Layout, props), h("div", { className: "swagger-ui foot" }, h(Bar)));
  return { wrapComponents: { BaseLayout } };
}
