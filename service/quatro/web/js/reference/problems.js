/** @file This module is the Swagger UI plugin for the table of problems. */

import { spec } from "./spec.js";

const ANCHOR_PREFIX = "problem-";

const isProblemAnchor = (hash) => hash.startsWith(`#${ANCHOR_PREFIX}`);

/** Return a plugin that lists the problems' codes, each at the anchor that its `type` names. */
export function problemsPlugin({ React }) {
  const h = React.createElement;
  const codes = Object.entries(spec["x-problems"] ?? {});

  /** Return the spec's text with each part between backticks as code. */
  const withCode = (text) =>
    text.split("`").map((part, index) => (index % 2 ? h("code", { key: index }, part) : part));

  function problemRow([code, { status, title, params }]) {
    const paramLines = Object.entries(params ?? {}).map(([name, description]) =>
      h("div", { key: name }, h("code", null, name), " ", withCode(description)),
    );
    return h(
      "tr",
      { key: code, id: ANCHOR_PREFIX + code },
      h("td", null, h("a", { href: `#${ANCHOR_PREFIX}${code}` }, h("code", null, code))),
      h("td", null, status),
      h("td", null, withCode(title)),
      h("td", null, paramLines),
    );
  }

  function Problems() {
    // The browser looked for the anchor before it existed, so it is sent there again.
    React.useEffect(() => {
      if (isProblemAnchor(location.hash)) location.replace(location.hash);
    }, []);

    const headings = ["code", "status", "title", "params"].map((name) =>
      h("th", { key: name }, name),
    );
    return h(
      "section",
      { className: "problems" },
      h("h3", null, "Problems"),
      h(
        "table",
        null,
        h("thead", null, h("tr", null, headings)),
        h("tbody", null, codes.map(problemRow)),
      ),
    );
  }

  const operations = (Operations) => (props) =>
    h(React.Fragment, null, h(Operations, props), codes.length > 0 && h(Problems));

  // Swagger UI would take the anchor for a tag's, and rewrite it.
  const parseDeepLinkHash = (original) => (hash) => {
    if (!isProblemAnchor(hash ?? "")) original(hash);
  };

  return {
    wrapComponents: { operations },
    statePlugins: { layout: { wrapActions: { parseDeepLinkHash } } },
  };
}
