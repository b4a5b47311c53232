/** @file These are the types of `quatro-client/element`, which defines `<quatro-game>`. */

import type { Game, QuatroError, Update } from "./index.js";

/** These can be given as attributes or as properties. */
export interface QuatroGameSettings {
  /** The game's id. */
  game: string | null;
  /** A seat's or a player's token. Without it, the element shows a spectator's view. */
  token: string | null;
  /** The service's address. By default, it is the service that served the script. */
  url: string | null;
}

export interface QuatroGame extends QuatroGameSettings {}

/** A QuatroGame shows one game, and lets the holder of `token` play it. */
export class QuatroGame extends HTMLElement {}

declare global {
  interface HTMLElementTagNameMap {
    "quatro-game": QuatroGame;
  }

  // The events bubble, so any element and the document can hear them.
  interface GlobalEventHandlersEventMap {
    "quatro-update": CustomEvent<Update>;
    "quatro-finish": CustomEvent<{ game: Game }>;
    "quatro-error": CustomEvent<{ error: QuatroError | TypeError }>;
  }
}

// TypeScript ignores this in a project without React.
declare module "react" {
  namespace JSX {
    interface IntrinsicElements {
      "quatro-game": Partial<QuatroGameSettings> & { [attribute: string]: unknown };
    }
  }
}
