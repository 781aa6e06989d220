// Builds elements. A string only ever becomes a text node or an attribute's value, never markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | false | undefined>} Attributes */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {...(Child | Child[])} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "string") element.setAttribute(name, value);
  }
  fill(element, children.flat());
  return element;
}

/** @param {Element} element @param {Child[]} children */
export function fill(element, children) {
  element.replaceChildren();
  for (const child of children) {
    if (child) element.append(child);
  }
}

/** @param {string} label @param {() => void} action */
export function button(label, action) {
  const element = el("button", { type: "button" }, label);
  element.addEventListener("click", action);
  return element;
}

/** @param {...Child} children */
export function note(...children) {
  return el("p", { class: "note" }, children);
}

/** Text that no line end divides. @param {string} text */
export function unbroken(text) {
  return el("span", { class: "whole" }, text);
}

/** A command to type. A line ends between its words, and not at a flag's hyphen. @param {string} line */
export function commandLine(line) {
  return el("code", { class: "command" }, line.split(/( )/).map((word) => (word === " " ? word : el("span", {}, word))));
}

/** One of the report's own sentences. What stands in backticks is code, and no time is divided. @param {string} text */
export function rich(text) {
  return text.split(/`([^`]+)`/).flatMap((part, index) => {
    if (index % 2 === 1) return [part.startsWith("tooltime ") ? commandLine(part) : el("code", {}, part)];
    return part.split(/(\d[\d,]*[hm] \d+[ms])/).map((piece, place) => (place % 2 === 1 ? unbroken(piece) : piece));
  });
}

/** A paragraph of those, or nothing. @param {string | null | undefined} text @param {string} [className] */
export function sentence(text, className) {
  return text ? el("p", { class: className }, rich(text)) : null;
}

/** A time, with its exact value beside it. @param {string} key @param {number} ms @param {string} text */
export function exact(key, ms, text) {
  return el("data", { "data-key": key, value: String(ms) }, text);
}

/** @param {number} share From 0 to 1. */
export function cssShare(share) {
  return `${(share * 100).toFixed(3)}%`;
}

/** A patch of a cause's colour. @param {string} cause */
export function ink(cause) {
  return el("i", { class: `ink ${cause}` });
}

/** Patches side by side. @param {[cause: string, ms: number][]} parts @param {number} whole */
export function stack(parts, whole) {
  const patches = parts
    .filter(([, ms]) => ms > 0)
    .map(([cause, ms]) => {
      const patch = ink(cause);
      patch.style.flexBasis = cssShare(ms / whole);
      return patch;
    });
  return el("span", { class: "stack", "aria-hidden": "true" }, patches);
}
