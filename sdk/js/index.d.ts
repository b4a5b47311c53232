/** @file These are the types of `quatro-client`: the client's own, and the API's. */

export * from "./types/index.js";
export type { ClientOptions } from "./types/transport.js";
export type { SeatState } from "./types/game-state.js";
export type * from "./types/models.js";
