// Light and dark. The style sheets define every colour; canvases ask for theirs here.

import { button, html } from "viewer/dom.js";

const THEME_KEY = "sonde-theme";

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

/**
 * Does something with the browser's store for this page, unless the browser refuses it one.
 * @param {(store: Storage) => void} action
 */
function withStore(action) {
  try {
    action(localStorage);
  } catch (problem) {
    if (!(problem instanceof DOMException)) throw problem;
  }
}

/** The reader's choice is kept for as long as it differs from the system's. */
export function themeButton() {
  const { style } = document.documentElement;
  withStore((store) => (style.colorScheme = store.getItem(THEME_KEY) ?? ""));
  function toggle() {
    const wasDark = style.colorScheme ? style.colorScheme === "dark" : systemIsDark.matches;
    const other = wasDark ? "light" : "dark";
    style.colorScheme = wasDark === systemIsDark.matches ? other : "";
    withStore((store) => store.setItem(THEME_KEY, style.colorScheme));
    announce();
  }
  const label = "Switch between light and dark";
  return button("", toggle, { class: "theme", title: label, "aria-label": label });
}
