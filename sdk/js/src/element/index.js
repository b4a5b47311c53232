/** @file This module is `quatro-client/element`. Importing it defines `<quatro-game>`. */

import { QuatroGame } from "./quatro-game.js";

export { QuatroGame };

// A server that renders pages has no registry, and a page may load the script twice.
if (globalThis.customElements && !customElements.get("quatro-game")) {
  customElements.define("quatro-game", QuatroGame);
}
