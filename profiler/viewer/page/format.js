// Numbers and places as the page shows them.

/** @import { Position } from "viewer/columns.js" */
/** @import { Procedure, Profile } from "viewer/profile.js" */

const WHOLE_NUMBERS = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** @param {number} number */
export function count(number) {
  return WHOLE_NUMBERS.format(number);
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function counted(number, noun) {
  return `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * To three digits, in the largest unit that the number has one of.
 * @param {number} number
 * @param {string[]} units Each is a thousand of the one before.
 */
function scaled(number, units) {
  let unit = 0;
  for (; Math.abs(number) >= 999.5 && unit < units.length - 1; unit++) number /= 1000;
  const isWhole = unit === 0 || Math.abs(number) >= 999.5;
  return `${isWhole ? count(number) : number.toPrecision(3)} ${units[unit]}`;
}

/** @param {number} nanoseconds */
export function duration(nanoseconds) {
  return nanoseconds === 0 ? "0 s" : scaled(nanoseconds, ["ns", "µs", "ms", "s"]);
}

/** @param {number} number */
export function bytes(number) {
  return scaled(number, ["B", "kB", "MB", "GB", "TB"]);
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function share(part, whole) {
  return whole === 0 ? 0 : part / whole;
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole, decimals = 1) {
  return `${share(100 * part, whole).toFixed(decimals)}%`;
}

/**
 * @param {number} change
 * @param {(size: number) => string} format
 */
export function signed(change, format) {
  return `${change < 0 ? "−" : "+"}${format(Math.abs(change))}`;
}

/** @param {string} path */
function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/**
 * FILE:LINE, without the file's folder.
 * @param {Profile} profile
 * @param {{source: number, line: number}} position
 */
export function linePlace(profile, { source, line }) {
  return source === 0 ? "" : `${baseName(profile.sources.name.at(source - 1))}:${line}`;
}

/**
 * FILE:LINE:COLUMN, without the file's folder.
 * @param {Profile} profile
 * @param {Position} position
 */
export function exactPlace(profile, position) {
  return position.source === 0 ? "" : `${linePlace(profile, position)}:${position.column}`;
}

/** @param {Procedure} procedure */
export function procedurePlace({ file, position, kind }) {
  if (file) return `${baseName(file)}:${position.line}:${position.column}`;
  return kind === "user" ? "" : kind;
}
