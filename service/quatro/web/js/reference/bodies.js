/** @file This module is the Swagger UI plugin for the answers that Swagger UI would show badly. */

/** Return a plugin that shows an SVG answer as a picture, and NDJSON as plain text. */
export function bodiesPlugin({ React }) {
  const responseBody = (Body) => (props) => {
    const type = String(props.contentType);
    if (type.startsWith("image/svg+xml")) {
      // In an image, an SVG can run no script and load nothing.
      const src = `data:image/svg+xml,${encodeURIComponent(props.content)}`;
      return React.createElement("img", {
        className: "picture",
        src,
        alt: "The answer, as a picture",
      });
    }
    const contentType = type.includes("ndjson") ? "text/plain" : props.contentType;
    return React.createElement(Body, { ...props, contentType });
  };
  return { wrapComponents: { responseBody } };
}
