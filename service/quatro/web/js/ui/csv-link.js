/** @file This module links to the API's lists as spreadsheets. */

import { queryString } from "../../sdk/src/request.js";
import { h } from "../../sdk/src/ui/dom.js";
import { connection } from "../api.js";
import { words } from "../words/words.js";
import { message } from "./message.js";

/** @typedef {(options: {delimiter: "comma" | "semicolon"}) => Promise<Uint8Array>} CsvFetcher */

/** Where a comma marks decimals, as in French, a spreadsheet expects semicolons between cells. */
const delimiter = () => (words.formatNumber(0.5).includes(",") ? "semicolon" : "comma");

/**
 * Return a link that downloads the list at this path of the API as CSV.
 *
 * A link cannot send a token, so a list that needs one is fetched by `fetchWithToken` instead.
 * @type {(label: string, path: string, fetchWithToken?: CsvFetcher) => HTMLElement}
 */
export function csvLink(label, path, fetchWithToken) {
  const href = connection.url + path + queryString({ format: "csv", delimiter: delimiter() });
  const link = h("a", { class: "download", href, download: true }, label);
  if (!fetchWithToken) return link;
  const download = message.guard(async () => {
    const bytes = /** @type {BlobPart} */ (await fetchWithToken({ delimiter: delimiter() }));
    const url = URL.createObjectURL(new Blob([bytes], { type: "text/csv" }));
    h("a", { href: url, download: `${path.split("/").at(-1)}.csv` }).click();
    // Some browsers read the file only once the person has said where to save it.
    setTimeout(() => URL.revokeObjectURL(url), 60_000);
  });
  link.addEventListener("click", (event) => {
    event.preventDefault();
    download(event);
  });
  return link;
}
