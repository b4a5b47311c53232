/** @file This module is the Swagger UI plugin for the Authorize dialog. */

import { fetchJson } from "./fetch-json.js";
import { learnPlayer } from "./learn.js";
import { memory, remember, useChanges } from "./memory.js";
import { spec } from "./spec.js";

const [SCHEME] = Object.keys(spec.components.securitySchemes);

/** Remember a token that was given to Authorize and, if it is a player's, find out whose it is. */
async function rememberPastedToken(token) {
  remember({ pasted: token });
  if (!token.startsWith("qp_")) return;
  const { answer } = await fetchJson("/v1/me", token);
  if (answer && memory.pasted === token) learnPlayer(answer.name, token);
}

/** Return a plugin that keeps the Authorize dialog and the memory's pasted token the same. */
export function authorizePlugin({ React, getSystem }) {
  /** Put the memory's pasted token into the dialog, or log out if there is none. */
  function syncDialog() {
    const { authActions, authSelectors } = getSystem();
    const shown = authSelectors.authorized().getIn([SCHEME, "value"]) ?? null;
    if (shown === memory.pasted) return;
    const schema = spec.components.securitySchemes[SCHEME];
    if (memory.pasted) {
      authActions.authorize({ [SCHEME]: { name: SCHEME, schema, value: memory.pasted } });
    } else authActions.logout([SCHEME]);
  }

  const authorizeBtn = (Button) => (props) => {
    useChanges(React);
    React.useEffect(syncDialog, [memory.pasted]);
    return React.createElement(Button, props);
  };

  const wrapActions = {
    authorize: (original) => (given) => {
      original(given);
      const token = given[SCHEME]?.value?.trim().replace(/^bearer\s+/i, "");
      if (token && token !== memory.pasted) rememberPastedToken(token);
    },
    logout: (original) => (schemes) => {
      original(schemes);
      remember({ pasted: null });
    },
  };
  return { wrapComponents: { authorizeBtn }, statePlugins: { auth: { wrapActions } } };
}
