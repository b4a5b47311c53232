/** @file This module explains the service's refusals in the reader's language. */

import { QuatroError } from "../errors.js";
import { colorName, inlineName, listTiles, parseTile } from "./names.js";
import { joinSentences } from "./words.js";

/**
 * @import * as Api from "../../types/models.js"
 * @import { Words } from "./words.js"
 */

/**
 * Return the sentences that explain an error to the person, from its `code` and `params`.
 *
 * An error's `detail` is in English, so it serves only for an unknown code on an English page.
 * @param {Words} words
 * @param {unknown} error
 */
export function explain(words, error) {
  if (!(error instanceof QuatroError)) return words.t("problem.unknown");
  const { code, params } = error;
  if (params.faults?.length) {
    return joinSentences(
      ...new Set(params.faults.map((fault) => explainFault(words, fault, params.name))),
    );
  }
  if (params.tile && params.fits) return explainMisfit(words, code, params.tile, params);
  const values = {
    name: params.name,
    tile: params.tile && listTiles(words, parseTile(params.tile)),
    requests: params.requests,
    entrants: params.entrants,
    wait: words.formatDuration(roundUpWait(params.retry_after ?? 1)),
  };
  return (
    words.textIfKnown(
      `problem.${code}.${params.reason ?? params.limit ?? params.status}`,
      values,
    ) ??
    words.textIfKnown(`problem.${code}`, values) ??
    ((words.code === "en" && error.detail) || words.t("problem.unknown"))
  );
}

/**
 * Round a wait of over a minute up to whole minutes, and make a shorter one at least a second.
 * @param {number} seconds
 */
const roundUpWait = (seconds) =>
  seconds > 60 ? 60 * Math.ceil(seconds / 60) : Math.max(1, seconds);

/**
 * Return a sentence on what is wrong with one field. `invitee` is the invited name at fault, if one
 * is.
 * @type {(words: Words, fault: Api.FieldFault, invitee?: string) => string}
 */
function explainFault(words, { field, reason, least, most }, invitee) {
  if (invitee && field.startsWith("invite[")) {
    return words.t("fault.invite.named", { name: inlineName(invitee) });
  }
  // A field may have an index, as in `invite[0]`, which is cut off.
  const name = field.replace(/\W.*/, "");
  const values = { field: words.textIfKnown(`field.${name}`) ?? name, least, most };
  const isBounded = least !== undefined && most !== undefined;
  const kind = ["range", "length"].includes(reason) && !isBounded ? "invalid" : reason;
  return (
    words.textIfKnown(`fault.${name}.${kind}`, values) ??
    words.textIfKnown(`fault.${kind}`, values) ??
    words.t("fault.invalid", values)
  );
}

/**
 * Return why a tile cannot go in a column, and what to try instead.
 * @type {(words: Words, code: string, tileCode: string, params: Api.ProblemParams) => string}
 */
function explainMisfit(words, code, tileCode, { column, touches = [], fits = [] }) {
  const tile = parseTile(tileCode);
  const values = {
    column,
    touches: listTiles(words, ...touches.map(parseTile)),
    color: colorName(words, tile),
    number: tile.number,
  };
  const mismatch = tile.action === "push" ? "misfit.push" : "misfit.no_match";
  return joinSentences(
    words.t(code === "column_full" ? "misfit.column_full" : mismatch, values),
    fits.length
      ? words.t("misfit.try", { columns: words.formatList(fits, "disjunction") })
      : words.t("misfit.other_tile"),
  );
}
