/**
 * @file This file gives the spec's types short names, for `tsc --checkJs`. No browser loads it.
 *
 * "quatro-spec" stands for what openapi-typescript makes of openapi.yaml.
 */

import type { components, paths } from "quatro-spec";

type Schemas = components["schemas"];

type Json<Holder> = Holder extends { content: { "application/json": infer Value } } ? Value : never;

declare global {
  namespace Api {
    type Event = Schemas["Event"];
    type FieldFault = Schemas["FieldFault"];
    type Game = Schemas["Game"];
    type Level = NonNullable<Schemas["BotRequest"]["level"]>;
    type Line = Schemas["Line"];
    type Move = Exclude<Schemas["Move"], Schemas["UnknownMove"]>;
    type Notice = Schemas["Notice"];
    type Options = Schemas["Options"];
    type Player = Schemas["Player"];
    type ProblemParams = Schemas["ProblemParams"];
    type Record = Schemas["Record"];
    type Registration = Schemas["Registration"];
    type Replay = Schemas["Replay"];
    type ReviewedTurn = Schemas["ReviewedTurn"];
    type Seating = Schemas["Seating"];
    type Standing = Schemas["Standing"];
    type System = NonNullable<Schemas["TournamentRequest"]["system"]>;
    type Tile = Schemas["Tile"];
    type Tournament = Schemas["Tournament"];
    type TournamentGame = Schemas["TournamentGame"];
    type Turn = Schemas["Turn"];
    type Update = Schemas["Update"];

    type Method = "get" | "post" | "put" | "delete";

    /** A Route is a path that has an operation for this method. */
    type Route<M extends Method> = {
      [R in keyof paths]: paths[R][M] extends { responses: object } ? R : never;
    }[keyof paths];

    type Operation<M extends Method, R> = R extends keyof paths ? paths[R][M] : never;

    /** An Input is an operation's path parameters, query and JSON body. */
    type Input<M extends Method, R> =
      Operation<M, R> extends { parameters: infer Parameters; requestBody?: infer Body }
        ? Omit<Parameters, "header" | "cookie"> & { body?: Json<Body> }
        : never;

    /** An Answer is the JSON body of an operation's successful response. */
    type Answer<M extends Method, R> =
      Operation<M, R> extends { responses: infer Responses }
        ? Json<Responses[keyof Responses & (200 | 201)]>
        : never;
  }
}
