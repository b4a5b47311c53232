// The API reference at /docs. It is no part of the game's client.

import { authorize } from "./docs-authorize.js";
import { bar } from "./docs-bar.js";
import { bodies } from "./docs-bodies.js";
import { intercept } from "./docs-calls.js";
import { follow } from "./docs-follow.js";
import { notes } from "./docs-notes.js";
import { prefill } from "./docs-prefill.js";
import { problems } from "./docs-problems.js";
import { SPEC_URL } from "./docs-spec.js";

SwaggerUIBundle({
  url: SPEC_URL,
  dom_id: "#reference",
  deepLinking: true,
  tryItOutEnabled: true,
  validatorUrl: null,
  requestInterceptor: intercept,
  plugins: [authorize, prefill, notes, bodies, problems, bar],
});

document.addEventListener("visibilitychange", follow);
follow();
