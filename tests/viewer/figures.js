// The page's figures are those of `sonde report`.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import {
  follow,
  hasJit,
  newFile,
  open,
  page,
  record,
  rowsOf,
  shown,
  sonde,
  textOf,
  visit,
  writePage,
} from "./driver.js";

const recording = record("profile", "--hz", "4000", "mixed.scm", "600");
const base = record("profile", "--hz", "4000", "mixed.scm", "0");
const file = writePage(recording);
await open(file);

/** The groups of each line of a view that `pattern` matches. */
function report(pattern, ...options) {
  return reportOf(recording, pattern, ...options);
}

function reportOf(subject, pattern, ...options) {
  const lines = sonde("report", subject, ...options).split("\n");
  const rows = lines.map((line) => pattern.exec(line)?.slice(1)).filter(Boolean);
  assert.ok(rows.length > 0, `no rows in ${lines.join("\n")}`);
  return rows;
}

/** As near as figures can be that are rounded to these many decimals. */
function assertRounded(text, exact, decimals) {
  const error = Math.abs(parseFloat(text) - exact);
  assert.ok(error <= 0.56 * 10 ** -decimals, `${text} is not ${exact}`);
}

/** A report also has rows that only allocated. */
function isCostly([percent]) {
  return percent > 0;
}

function number(text) {
  return Number(text.replaceAll(",", ""));
}

/** What both the page and the reports call a procedure. */
function key(name, place) {
  return `${name.replace(/@\d+$/, "")} ${place.includes(":") ? place : ""}`;
}

/** The table's rows, each with its cells' texts or exact values by column. */
async function table() {
  const rows = await shown(".rows .row").evaluateAll((elements) =>
    elements.map((row) => ({
      ...Object.fromEntries(
        [...row.children].map((cell) => [
          cell.dataset.column,
          cell.querySelector("data")?.value ?? cell.textContent,
        ]),
      ),
      name: row.querySelector(".name").textContent,
      place: row.querySelector(".place").textContent,
      verdict: row.querySelector(".change")?.classList[1],
    })),
  );
  return new Map(rows.map((row) => [row.number ?? key(row.name, row.place), row]));
}

test("the summary's totals, activities and zones", async () => {
  await visit("view=summary");
  const tiles = Object.fromEntries(await rowsOf(".figure", "dt", "dd"));
  const [[samples]] = report(/^Sample count: (\d+)/);
  const [[seconds, gc]] = report(/^Total time: (\S+) seconds \((\S+) seconds/);
  const [[rate, margin]] = report(/^Sampling: (\d+) Hz .* within (\S+) points/);
  assert.equal(number(tiles.Samples), number(samples));
  assert.equal(tiles["Sampling error"], margin);
  assert.equal(number((await textOf(".figure:nth-child(2) .note")).split(" ")[0]), number(rate));
  const inSeconds = (text) => parseFloat(text) / (text.endsWith(" ms") ? 1000 : 1);
  assert.ok(Math.abs(inSeconds(tiles["CPU time"]) - seconds) < 0.011);
  assert.ok(Math.abs(inSeconds(await textOf("[data-work=gc] .note")) - gc) < 0.011);

  const rows = await rowsOf("section:has(h2:text-is('Zones')) .ranking", ".name", ".number");
  const zones = report(/^ *(\S+) +\d+ +\S+ +\S+ {2}(\w+)$/, "--view", "zones").filter(isCostly);
  assert.ok(zones.length >= 3);
  for (const [percent, name] of zones) assertRounded(Object.fromEntries(rows)[name], percent, 1);
});

test("the table of procedures", async () => {
  await visit("view=procedures");
  const rows = await table();
  const expected = report(/^ *([\d.]+) +([\d.]+) +([\d.]+) +([\d.]+) {2}(.+?) {2,}(\S+)$/);
  assert.equal(rows.size, new Set(expected.map((row) => key(row[4], row[5]))).size);
  for (const [percent, cumulative, self, gc, name, place] of expected) {
    const row = rows.get(key(name, place));
    assert.equal(row.share, `${percent}%`);
    assertRounded(cumulative, row.cumulative / 1e9, 2);
    assertRounded(self, row.self / 1e9, 2);
    assertRounded(gc, row.gc / 1e9, 2);
  }
});

test("allocation", async () => {
  await visit("view=procedures");
  await follow("Allocation");
  const rows = await table();
  for (const [bytes, name, place] of report(
    /^ *[\d.]+ +(\d+) +\d+ {2}(\S.*?) {2}(\S+)$/,
    "--view",
    "alloc",
  ))
    assert.equal(rows.get(key(name, place)).self, bytes);
});

for (const [view, direction] of [
  ["tree", ""],
  ["callers", "inverted"],
]) {
  test(`the flame graph has the ${view} view's frames`, async () => {
    const pattern = /^ *([\d.]+)(?: +[\d.]+){2,3} {2}( *)(\S.*?) {2}(\S+)$/;
    const expected = report(pattern, "--view", view).filter(([percent]) => percent >= 1);
    await visit(`view=flame&direction=${direction}`);
    // What the pointer is told at every few pixels of every row.
    const frames = await page.evaluate(() => {
      const flames = document.querySelector(".flames");
      const { left, top, width } = document.querySelector(".stage canvas").getBoundingClientRect();
      const seen = [];
      for (let depth = 1; depth < 7; depth++) {
        for (let x = 1; x < width; x += 5) {
          const at = { clientX: left + x, clientY: top + 20 * depth + 10 };
          flames.dispatchEvent(new MouseEvent("mousemove", at));
          const tip = document.querySelector(".tip:not([hidden])");
          const parts = [".name", ".place", ".facts"].map(
            (part) => tip?.querySelector(part).textContent,
          );
          if (tip) seen.push([depth, ...parts]);
        }
      }
      return seen;
    });
    for (const [percent, indent, name, place] of expected) {
      const isIt = ([depth, ownName, ownPlace, facts]) =>
        depth === 1 + indent.length / 2 &&
        key(ownName, ownPlace) === key(name, place) &&
        Math.abs(parseFloat(facts) - percent) < 0.056;
      assert.ok(frames.some(isIt), `no frame has ${percent}% in ${name}`);
    }
  });
}

test("source lines", async () => {
  await page.setViewportSize({ width: 1280, height: 1300 });
  await visit("view=source&source=1&line=1");
  const rows = await rowsOf("[aria-label=Source] .row", ".address", ".share", ".samples");
  const hot = new Map(rows.filter(([, share]) => share).map(([line, ...cost]) => [line, cost]));
  const expected = report(/^ *([\d.]+) +(\d+) {2}mixed.scm:(\d+)$/, "--view", "lines").filter(
    isCostly,
  );
  assert.ok(expected.length >= 3);
  for (const [percent, samples, line] of expected) {
    assertRounded(hot.get(line)[0], percent, 1);
    assert.equal(number(hot.get(line)[1]), number(samples));
  }
});

test("instructions", async () => {
  for (const level of hasJit ? ["bytecode", "machine"] : ["bytecode"]) {
    await visit(`view=source&source=1&line=11&level=${level}`);
    const pattern = level === "bytecode" ? / (\d{1,3}) {2}([a-z].*)$/ : / ([\dA-F]{4}) {2}(.*)$/;
    const expected = report(
      new RegExp(`^ *[\\d.]+ +(\\d+) +${pattern.source}`),
      "scramble",
      "--view",
      "instructions",
    );
    const rows = await rowsOf("[aria-label=Code] .row", ".samples", ".address", ".code");
    const hottest = expected.reduce((a, b) => (number(b[0]) > number(a[0]) ? b : a));
    assert.ok(
      rows.some(([samples, ...rest]) => `${[number(samples), ...rest]}` === `${hottest}`),
      `${hottest}`,
    );
  }
});

test("units", { skip: !hasJit }, async () => {
  await visit("view=units");
  const rows = await table();
  const expected = report(/^ *([\d.]+) +(\d+)(?: +\S+){3} +(\d+) +(\d+) /, "--view", "units");
  for (const [percent, samples, unit, exits] of expected) {
    const row = rows.get(unit);
    assertRounded(row.share || "0", percent, 1);
    assert.deepEqual([row.samples, row.exits].map(number), [samples, exits].map(number));
  }
});

/** Opens a comparison's table, checks it against `--diff`, and returns the verdicts that it has. */
async function checkMarks(after, before) {
  await page.setViewportSize({ width: 1280, height: 2000 }); // Only rows in view exist.
  await open(writePage(after, "--diff", before), "view=procedures&sort=share");
  const rows = await table();
  const pattern = /^ *([\d.]+) +[\d.]+ +\S+ +[\d.]+ +[\d.]+ {2}(.) {2}(.+?) {2,}(\S+)$/;
  const marks = { noise: " ", "in-step": "~", more: "*", less: "*" };
  return reportOf(after, pattern, "--diff", before).map(([seconds, mark, name, place]) => {
    const row = rows.get(key(name, place));
    assertRounded(seconds, row.base / 1e9, 2);
    assert.equal(marks[row.verdict], mark, name);
    return row.verdict;
  });
}

test("a comparison has the thresholds of --diff", async () => {
  const [before, after] = [newFile("sonde"), newFile("sonde")];
  execFileSync("python3", ["-B", "-m", "tests.viewer.ladder", before, after]);
  const verdicts = await checkMarks(after, before);
  assert.equal(verdicts.length, 40);
  assert.deepEqual(new Set(verdicts), new Set(["noise", "in-step", "more", "less"]));
});

test("a comparison marks the changes that --diff marks", async () => {
  await checkMarks(recording, base);
  await visit("view=summary");
  assert.match(await textOf(".findings li"), /^descend costs more: /);
  await visit("view=flame");
  assert.match(await textOf(".cursor"), /^descend.*\+.*costs more/);
  const [red, , blue] = await page.evaluate(() => {
    const pen = document.querySelector(".stage canvas").getContext("2d");
    return [...pen.getImageData(300, 20 * 3 + 2, 1, 1).data];
  });
  assert.ok(red > blue + 100, "the caller of descend is not orange");
});

test("a comparison that cannot be made says why", async () => {
  const notice = () => shown(".notice").allTextContents();
  await open(writePage(recording, "--diff", base), "to=1000000");
  assert.deepEqual(await notice(), ["The comparison is off: the base has no such range of time."]);
  await visit("view=summary");
  assert.deepEqual(await notice(), []);

  const wall = record("profile", "--mode", "wall", "-c", "(usleep 50000)");
  await open(writePage(recording, "--diff", wall));
  assert.match((await notice())[0], /wall-clock time, and the other CPU time/);
  const zoneless = record("profile", "-c", "(do ((i 0 (+ i 1))) ((= i 50000000)))");
  await open(writePage(recording, "--diff", zoneless), "zone=1");
  assert.match((await notice())[0], /the base has no zone \w+/);
});
