/** @file This module is the Swagger UI plugin for parameters that have no examples. */

/**
 * Return a plugin that hides a menu of examples if it is empty.
 *
 * The spec gives each optional parameter an empty set of examples, so that Postman leaves it blank.
 */
export function examplesPlugin({ React }) {
  const ExamplesSelect = (Menu) => (props) =>
    props.examples?.size ? React.createElement(Menu, props) : null;
  return { wrapComponents: { ExamplesSelect } };
}
