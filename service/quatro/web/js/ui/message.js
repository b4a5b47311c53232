/** @file This module has the line at the top of the page, which shows a passing message. */

import { MessageLine } from "../../sdk/src/ui/message.js";
import { words } from "../words/words.js";

const element = /** @type {HTMLElement} */ (document.querySelector("#notice"));

export const message = new MessageLine(element, () => words);
