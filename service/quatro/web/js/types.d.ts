/** @file This file lets `tsc --checkJs` know the spec's types as `Api`. No browser loads it. */

import type { BotRequest, TournamentRequest } from "../sdk/types/models.js";

export type * from "../sdk/types/models.js";
export type Level = NonNullable<BotRequest["level"]>;
export type System = NonNullable<TournamentRequest["system"]>;

export as namespace Api;
