/** @file This module is the Swagger UI plugin for the notes under Execute. */

import { findObstacle } from "./advice.js";
import { openCalls } from "./calls.js";
import { useChanges } from "./memory.js";
import { operationAt } from "./spec.js";
import { suggestGameId } from "./suggest.js";
import { tokenFor } from "./tokens.js";

/** A stream's comments are hidden, because its heartbeats would push the messages out of sight. */
const STREAM_COMMENT = /^:.*\n+/gm;

/**
 * Return a plugin that says under Execute which token is sent, what is missing, and how an open
 * call is going.
 */
export function notesPlugin({ React }) {
  const h = React.createElement;

  function useSecondsSince(started) {
    const [now, setNow] = React.useState(started);
    React.useEffect(() => {
      const timer = setInterval(() => setNow(Date.now()), 1000);
      return () => clearInterval(timer);
    }, []);
    return Math.max(0, Math.round((now - started) / 1000));
  }

  /** Show a stream's text, scrolled to its end. */
  function Messages({ text }) {
    const box = React.useRef();
    React.useEffect(() => {
      box.current.scrollTop = box.current.scrollHeight;
    }, [text]);
    return h("pre", { className: "messages", ref: box, tabIndex: 0 }, text);
  }

  /** Show how long a call has been open, a Stop button, and any messages that it has streamed. */
  function OpenCall({ call }) {
    const seconds = useSecondsSince(call.started);
    const streaming = call.received !== null;
    // Most answers come at once, and need no note.
    if (!streaming && seconds === 0) return null;

    const sentence = streaming
      ? `The stream has been open for ${seconds} s. Make a move to see a message. It ends with the game.`
      : `Waiting for ${seconds} s. With “wait”, the answer comes when something happens or “timeout” runs out.`;
    return h(
      "div",
      { className: "open-call" },
      h("p", null, sentence),
      h("button", { className: "btn", onClick: call.stop }, "Stop"),
      streaming && h(Messages, { text: call.received.replace(STREAM_COMMENT, "") }),
    );
  }

  function Notes({ path, method, specSelectors }) {
    useChanges(React);
    const operation = operationAt(path, method);
    const call = openCalls.get(operation.id);
    const id = specSelectors.parameterValues([path, method]).get("path.id");
    const token = tokenFor(operation, id);
    const typedAnotherGame = operation.inGame && id && id !== suggestGameId(operation);
    const missing = !call && !typedAnotherGame && findObstacle(operation);
    return h(
      "div",
      { className: "notes" },
      missing && h("p", { className: "obstacle" }, missing),
      token && h("p", null, `Execute sends ${token.label}.`),
      call && h(OpenCall, { call, key: call.started }),
    );
  }

  // Above the button, a note that came or went would move it in the middle of a click.
  const execute = (Execute) => (props) =>
    h(React.Fragment, null, h(Execute, props), h(Notes, props));
  return { wrapComponents: { execute } };
}
