// Makes recordings and their pages, and opens them. Any console message, error or request that a
// page makes fails the test that is running. The script's argument names the browser.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launchChromium } from "../runner/chromium.js";
import { launchFirefox } from "../runner/firefox.js";

export const hasJit = process.env.SONDE_JIT === "yes";
export const isFirefox = process.argv[2] === "firefox";

const programs = fileURLToPath(new URL("programs", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "viewer-"));
const browser = await (isFirefox ? launchFirefox() : launchChromium({ webgl: false }));
const faults = [];

export const page = await browser.newPage({ viewport: { width: 1280, height: 1000 } });
page.on("console", (message) => faults.push(`console: ${message.text()}`));
page.on("pageerror", (error) => faults.push(error.stack));
page.on("request", (request) => {
  if (!request.isNavigationRequest() && !request.url().startsWith("data:"))
    faults.push(`request: ${request.url()}`);
});

afterEach(() => assert.deepEqual(takeFaults(), []));
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

export function takeFaults() {
  return faults.splice(0);
}

export function sonde(...words) {
  return execFileSync(process.env.SONDE, words, { cwd: programs, encoding: "utf8", stdio: "pipe" });
}

let files = 0;

export function newFile(extension) {
  return join(folder, `${files++}.${extension}`);
}

export function record(command, ...words) {
  const recording = newFile("sonde");
  sonde(command, "-o", recording, ...words);
  return recording;
}

export function writePage(recording, ...options) {
  const file = newFile("html");
  sonde("view", recording, "-o", file, ...options);
  return file;
}

/** Loads the page afresh, from a path or a URL. */
export async function open(file, fragment = "") {
  await page.goto("about:blank");
  await page.goto(`${file instanceof URL ? file : pathToFileURL(file)}#${fragment}`);
  await page.waitForSelector("main[data-view], .empty h1");
  await settled();
}

/** Waits until the page has done what it was last asked to. */
export function settled() {
  return page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
}

/** Sets the fragment, as a reader may. */
export async function visit(fragment) {
  await page.evaluate((text) => (location.hash = text), fragment);
  await settled();
}

export function address() {
  return page.evaluate(() => location.hash.slice(1));
}

export function shown(selector) {
  return page.locator(`${selector}:visible`);
}

export async function follow(name, within = "body") {
  await shown(within).getByRole("link", { name, exact: true }).first().click();
  await settled();
}

export async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
  await settled();
}

export async function back() {
  await page.goBack();
  await settled();
}

export function textOf(selector) {
  return shown(selector).first().textContent();
}

/** For each element that `selector` finds, the text of each of its `parts`. */
export function rowsOf(selector, ...parts) {
  return shown(selector).evaluateAll(
    (rows, inner) =>
      rows.map((row) => inner.map((part) => row.querySelector(part)?.textContent ?? "")),
    parts,
  );
}

/** Whether the start of an element is in the window, and is neither covered nor clipped. */
export function isInSight(selector) {
  return shown(selector)
    .first()
    .evaluate((element) => {
      const { left, top, height } = element.getBoundingClientRect();
      return element.contains(document.elementFromPoint(left + 2, top + height / 2));
    });
}

export function currentView() {
  return page.getAttribute("main", "data-view");
}
