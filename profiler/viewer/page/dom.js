// Building the document. Strings become text nodes and attribute values, and never markup; the
// page's Content-Security-Policy refuses any other way.

/** @typedef {Node | string | false | null | undefined} Child False and null are left out. */

/** @typedef {Record<string, string | number | false | undefined>} Attributes */

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children) if (child) element.append(child);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes | string} attributes A string is the class alone.
 * @param {Child[]} children
 */
function furnish(element, attributes, children) {
  const entries = Object.entries(
    typeof attributes === "string" ? { class: attributes } : attributes,
  );
  for (const [name, value] of entries)
    if (value !== false && value !== undefined && value !== "")
      element.setAttribute(name, `${value}`);
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = "", ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes | string} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = "", ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {string} label
 * @param {() => void} action
 * @param {Attributes} attributes
 */
export function button(label, action, attributes = {}) {
  const element = html("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", action);
  return element;
}

const CONTEXT_PIXELS = 90;

/**
 * Scrolls the window no further than it must to show a band of it, with some of what is around.
 * @param {{top: number, bottom: number}} band
 */
export function scrollWindowTo({ top, bottom }) {
  const [least, most] = [bottom + CONTEXT_PIXELS - innerHeight, top - CONTEXT_PIXELS];
  scrollBy(0, Math.min(most, Math.max(0, least)));
}

/**
 * Binds keys, named as by `KeyboardEvent.key`, that are pressed in the element itself.
 * @param {HTMLElement} element
 * @param {Record<string, (event: KeyboardEvent) => void>} actions
 */
export function onKeys(element, actions) {
  element.addEventListener("keydown", (event) => {
    const isPlain = !event.altKey && !event.ctrlKey && !event.metaKey;
    if (event.target !== element || !isPlain || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key](event);
  });
}
