/** @file This module starts the API reference at /docs, which is no part of the game's client. */

import { authorizePlugin } from "./authorize.js";
import { barPlugin } from "./bar.js";
import { bodiesPlugin } from "./bodies.js";
import { interceptRequest } from "./calls.js";
import { examplesPlugin } from "./examples.js";
import { followCurrentGame } from "./follow.js";
import { notesPlugin } from "./notes.js";
import { prefillPlugin } from "./prefill.js";
import { problemsPlugin } from "./problems.js";
import { SPEC_URL } from "./spec.js";

SwaggerUIBundle({
  url: SPEC_URL,
  dom_id: "#reference",
  deepLinking: true,
  tryItOutEnabled: true,
  validatorUrl: null,
  requestInterceptor: interceptRequest,
  plugins: [
    authorizePlugin,
    prefillPlugin,
    notesPlugin,
    bodiesPlugin,
    examplesPlugin,
    problemsPlugin,
    barPlugin,
  ],
});

document.addEventListener("visibilitychange", followCurrentGame);
followCurrentGame();
