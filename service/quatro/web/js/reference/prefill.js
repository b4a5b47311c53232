// A Swagger UI plugin that puts the suggested values into an operation's fields.

import { useChanges } from "./memory.js";
import { operationAt } from "./spec.js";
import { suggestBody, suggestParameter } from "./suggest.js";

const lastSuggested = new Map();

// What a person has typed stays until there is something new to suggest.
function writeIfNew(field, value, write) {
  if (value === undefined || lastSuggested.get(field) === value) return;
  lastSuggested.set(field, value);
  write(value);
}

function prefillOperation({ path, method, operation: resolved, specActions, oas3Actions }) {
  const operation = operationAt(path, method);
  const pathMethod = [path, method];
  if (!resolved.has("responses")) return; // Swagger UI has not resolved it yet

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

export function prefillPlugin({ React }) {
  const execute = (Execute) => (props) => {
    useChanges(React);
    React.useEffect(() => prefillOperation(props));
    return React.createElement(Execute, props);
  };

  // This is what Reset goes back to.
  const selectDefaultRequestBodyValue = (original) => (state, path, method) =>
    suggestBody(operationAt(path, method)) ?? original(path, method);

  return {
    wrapComponents: { execute },
    statePlugins: { oas3: { wrapSelectors: { selectDefaultRequestBodyValue } } },
  };
}
