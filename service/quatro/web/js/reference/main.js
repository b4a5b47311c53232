// The API reference at /docs. It is no part of the game's client.

import { authorize } from "./authorize.js";
import { bar } from "./bar.js";
import { bodies } from "./bodies.js";
import { intercept } from "./calls.js";
import { follow } from "./follow.js";
import { notes } from "./notes.js";
import { prefill } from "./prefill.js";
import { problems } from "./problems.js";
import { SPEC_URL } from "./spec.js";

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
