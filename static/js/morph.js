import { Idiomorph } from "./lib/idiomorph-0.8.0/idiomorph.js";

/**
 * Makes the children of `current` match `wanted`, and keeps the focus, the scroll position and what
 * the user has typed, ticked or chosen. An element marked data-preserve stays as it is while `wanted`
 * has its id.
 * @param {Element} current
 * @param {DocumentFragment} wanted
 */
export function morphChildren(current, wanted) {
  Idiomorph.morph(current, wanted, {
    morphStyle: "innerHTML",
    callbacks: {
      beforeNodeMorphed: (node, next) => !node.isEqualNode(next) && !node.hasAttribute?.("data-preserve"),
      beforeAttributeUpdated: (name, element) => !isUserInput(name, element),
    },
  });
}

/**
 * @param {string} attribute
 * @param {Element} element
 */
function isUserInput(attribute, element) {
  if (attribute === "value") return element.matches("input:not([type=hidden])");
  return attribute === "checked" || attribute === "selected";
}
