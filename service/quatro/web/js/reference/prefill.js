/** @file This module is the Swagger UI plugin that prefills an operation's fields. */

import { useChanges } from "./memory.js";
import { operationAt } from "./spec.js";
import { suggestBody, suggestParameter } from "./suggest.js";

const lastSuggested = new Map();

/**
 * Write a suggested value into a field, unless it is the value that was last suggested there.
 *
 * So what a person has typed stays until there is something new to suggest.
 */
function writeIfNew(field, value, write) {
  if (value === undefined || lastSuggested.get(field) === value) return;
  lastSuggested.set(field, value);
  write(value);
}

/** Put the suggested values into one operation's parameters and body. */
function prefillOperation({ path, method, operation: resolved, specActions, oas3Actions }) {
  const operation = operationAt(path, method);
  const pathMethod = [path, method];
  // An operation has no responses until Swagger UI has resolved it.
  if (!resolved.has("responses")) return;

  for (const parameter of resolved.get("parameters") ?? []) {
    const declared = parameter.toJS();
    writeIfNew(
      `${operation.id} ${declared.in} ${declared.name}`,
      suggestParameter(operation, declared),
      (value) => specActions.changeParamByIdentity(pathMethod, parameter, value),
    );
  }
  writeIfNew(`${operation.id} body`, suggestBody(operation), (value) =>
    oas3Actions.setRequestBodyValue({ pathMethod, value }),
  );
}

/** Return a plugin that keeps each open operation's fields filled with values that work. */
export function prefillPlugin({ React }) {
  const execute = (Execute) => (props) => {
    useChanges(React);
    React.useEffect(() => prefillOperation(props));
    return React.createElement(Execute, props);
  };

  // Swagger UI's Reset button goes back to this value.
  const selectDefaultRequestBodyValue = (original) => (state, path, method) =>
    suggestBody(operationAt(path, method)) ?? original(path, method);

  return {
    wrapComponents: { execute },
    statePlugins: { oas3: { wrapSelectors: { selectDefaultRequestBodyValue } } },
  };
}
