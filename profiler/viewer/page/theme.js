// Light and dark. The style sheets define every colour; canvases ask for theirs here.

import { button, html } from "viewer/dom.js";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

/** @type {(() => void)[]} */
const listeners = [];

/** @type {Map<string, string>} */
const colours = new Map();

function announce() {
  colours.clear();
  for (const listener of listeners) listener();
}

systemIsDark.addEventListener("change", announce);

/** @param {() => void} listener */
export function onThemeChange(listener) {
  listeners.push(listener);
}

/**
 * The present value of the custom property `--NAME`.
 * @param {string} name
 */
export function colour(name) {
  let value = colours.get(name);
  if (value === undefined) {
    const probe = document.body.appendChild(html("i", { hidden: "hidden" }));
    probe.style.color = `var(--${name})`;
    value = getComputedStyle(probe).color;
    probe.remove();
    colours.set(name, value);
  }
  return value;
}

/** @param {number} pixels */
export function codeFont(pixels) {
  return `${pixels}px ${getComputedStyle(document.documentElement).getPropertyValue("--code")}`;
}

export function themeButton() {
  function toggle() {
    const { style } = document.documentElement;
    const isDark = style.colorScheme ? style.colorScheme === "dark" : systemIsDark.matches;
    style.colorScheme = isDark ? "light" : "dark";
    announce();
  }
  const label = "Switch between light and dark";
  return button("", toggle, { class: "theme", title: label, "aria-label": label });
}
