/** @file This module explains the service's refusals in the page's language. */

import { Problem } from "../api.js";
import { colorName, inlineName, listTiles, parseTile } from "./names.js";
import { formatDuration, formatList, joinSentences, language, t, textIfKnown } from "./words.js";

/**
 * Return the sentences that explain an error to the person, from its `code` and `params`.
 *
 * A Problem's `detail` is in English, so it serves only for an unknown code on an English page.
 * @param {unknown} error
 */
export function explain(error) {
  if (!(error instanceof Problem)) return t("problem.unknown");
  const { code, params } = error;
  if (params.faults?.length) {
    return joinSentences(
      ...new Set(params.faults.map((fault) => explainFault(fault, params.name))),
    );
  }
  if (params.tile && params.fits) return explainMisfit(code, params.tile, params);
  const values = {
    name: params.name,
    tile: params.tile && listTiles(parseTile(params.tile)),
    requests: params.requests,
    entrants: params.entrants,
    wait: formatDuration(roundUpWait(params.retry_after ?? 1)),
  };
  return (
    textIfKnown(`problem.${code}.${params.reason ?? params.limit ?? params.status}`, values) ??
    textIfKnown(`problem.${code}`, values) ??
    ((language === "en" && error.message) || t("problem.unknown"))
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
 * @type {(fault: Api.FieldFault, invitee?: string) => string}
 */
function explainFault({ field, reason, least, most }, invitee) {
  if (invitee && field.startsWith("invite[")) {
    return t("fault.invite.named", { name: inlineName(invitee) });
  }
  // A field may have an index, as in `invite[0]`, which is cut off.
  const name = field.replace(/\W.*/, "");
  const values = { field: textIfKnown(`field.${name}`) ?? name, least, most };
  const isBounded = least !== undefined && most !== undefined;
  const kind = ["range", "length"].includes(reason) && !isBounded ? "invalid" : reason;
  return (
    textIfKnown(`fault.${name}.${kind}`, values) ??
    textIfKnown(`fault.${kind}`, values) ??
    t("fault.invalid", values)
  );
}

/**
 * Return why a tile cannot go in a column, and what to try instead.
 * @type {(code: string, tileCode: string, params: Api.ProblemParams) => string}
 */
function explainMisfit(code, tileCode, { column, touches = [], fits = [] }) {
  const tile = parseTile(tileCode);
  const values = {
    column,
    touches: listTiles(...touches.map(parseTile)),
    color: colorName(tile),
    number: tile.number,
  };
  const mismatch = tile.action === "push" ? "misfit.push" : "misfit.no_match";
  return joinSentences(
    t(code === "column_full" ? "misfit.column_full" : mismatch, values),
    fits.length
      ? t("misfit.try", { columns: formatList(fits, "disjunction") })
      : t("misfit.other_tile"),
  );
}
