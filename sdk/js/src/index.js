/** @file This module is what `quatro-client` exports. */

export { Quatro } from "./client.js";
export { QuatroError } from "./errors.js";
export { GameState } from "./game-state.js";
