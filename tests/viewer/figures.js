// The page's figures are those of `sonde report`.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import {
  address,
  follow,
  hasJit,
  newFile,
  open,
  page,
  record,
  rowsOf,
  settled,
  shown,
  sonde,
  textOf,
  visit,
  writePage,
} from "./driver.js";
import {
  assertRounded,
  checkLineRanking,
  checkMarks,
  isCostly,
  key,
  number,
  reportOf,
  table,
} from "./reports.js";

const recording = record("profile", "--hz", "4000", "mixed.scm", "600");
const base = record("profile", "--hz", "4000", "mixed.scm", "0");
const file = writePage(recording);
await open(file);

function report(pattern, ...options) {
  return reportOf(recording, pattern, ...options);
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

/** What the pointer is told at every few pixels of every row: depth, name, place and facts. */
function framesUnderPointer() {
  return page.evaluate(() => {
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
}

for (const [view, direction] of [
  ["tree", ""],
  ["callers", "inverted"],
]) {
  test(`the flame graph has the ${view} view's frames`, async () => {
    const pattern = /^ *([\d.]+)(?: +[\d.]+){2,3} {2}( *)(\S.*?) {2}(\S+)$/;
    const expected = report(pattern, "--view", view).filter(([percent]) => percent >= 1);
    await visit(`view=flame&direction=${direction}`);
    const frames = await framesUnderPointer();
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
  const expected = report(/^ *([\d.]+) +(\d+) {2}mixed.scm:(\d+) /, "--view", "lines").filter(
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

test("a zone or an activity has only its own collections", async () => {
  const tiles = async () => Object.fromEntries(await rowsOf(".figure", "dt", "dd"));
  const program = newFile("scm");
  writeFileSync(
    program,
    `(use-modules (sonde profile))
     (with-zone 'quiet (usleep 30000))
     (with-zone 'tidy (do ((i 0 (+ i 1))) ((= i 100)) (gc)))`,
  );
  await open(writePage(record("profile", "--mode", "wall", "--hz", "4000", program)));
  assert.ok(number((await tiles()).Collections) >= 100);
  await follow(/ quiet$/);
  assert.equal((await tiles()).Collections, "None");
  await follow(/^Zone quiet/);
  await follow(/ tidy$/);
  assert.equal((await tiles()).Collections, await textOf("[data-work=gc] .note"));
  await visit("view=summary");
  await follow("System", ".timeline");
  assert.equal((await tiles()).Collections, "None");
});

/** Checks what shares add up to, each of which is rounded to one decimal. */
function assertSum(rows, expected) {
  const sum = rows.reduce((total, [share]) => total + parseFloat(share), 0);
  assert.ok(Math.abs(sum - expected) <= 0.051 * (rows.length + 1), `${rows} are not ${expected}%`);
}

/** The share of each row of the listed code that is of the selected line, and that row's text. */
async function costsOfLine() {
  const rows = await rowsOf("[aria-label=Code] .of-line", ".share", ".code");
  return rows.filter(([share]) => share).map(([share, text]) => [parseFloat(share), text]);
}

const mapping = record("profile", "--hz", "4000", "mapping.scm");

test("a line that procedures share is ranked whole", async () => {
  await open(writePage(mapping));
  await checkLineRanking(mapping);
  await visit("view=source");
  const [hottest] = reportOf(mapping, /^ *([\d.]+) +\d+ {2}mapping.scm:(\d+) /, "--view", "lines");
  assertRounded(await textOf(".hot small"), hottest[0], 1);
  const lines = (await shown(".hot a").allTextContents()).filter((text) => text.startsWith("11"));
  assert.equal(lines.length, 1);
});

test("a line's code has all of its cost, with that of the built-ins that it calls", async () => {
  await page.setViewportSize({ width: 1280, height: 12000 }); // Only rows in view exist.
  const lines = reportOf(mapping, /^ *([\d.]+) +\d+ {2}mapping.scm:(11|14) /, "--view", "lines");
  assert.equal(lines.length, 2);
  for (const [percent, line] of lines) {
    for (const level of hasJit ? ["bytecode", "machine", "ir"] : ["bytecode"]) {
      await visit(`view=source&source=1&line=${line}&level=${level}`);
      const menu = shown(".code-pane select");
      const titles = await menu.locator("option").allTextContents();
      const all = [];
      for (const title of titles.length > 0 ? titles.filter((t) => t.endsWith("%)")) : [""]) {
        if (title) await menu.selectOption({ label: title });
        await settled();
        const costs = await costsOfLine();
        if (title) assertSum(costs, /([\d.]+)%\)$/.exec(title)[1]);
        all.push(...costs);
      }
      if (level !== "bytecode") continue;
      assertSum(all, percent);
      assert.ok(all.some(([, text]) => /^call.* map\b/.test(text)), `${all}`);
    }
  }
});

test("a built-in leads to the lines that call it", async () => {
  await page.setViewportSize({ width: 1280, height: 1000 });
  await visit("view=summary");
  await follow(/% map ?built-in$/);
  const callers = "section:has(h2:text-is('Called from')) .ranking";
  const rows = await rowsOf(callers, ".number", ".place");
  assert.deepEqual(rows.map(([, place]) => place).sort(), ["mapping.scm:11", "mapping.scm:14"]);
  assertSum(rows, parseFloat(await textOf(".inspector .figure:nth-child(2) dd")));
  await follow("Source", ".inspector");
  const [[selected]] = await rowsOf("[aria-label=Source] [aria-selected=true]", ".address");
  assert.equal(`mapping.scm:${selected}`, rows[0][1]);
});

test("each unit leads to its own machine code", { skip: !hasJit }, async () => {
  const pattern = /^ *[\d.]+ +\d+(?: +\S+){3} +(\d+) +\d+ +\w+ +(.+?) {2}/;
  const units = reportOf(mapping, pattern, "--view", "units");
  assert.ok(units.some(([, name]) => name === "map"));
  const linesBesideMap = [];
  for (const [unit, name] of units.filter((row) => /map|triple/.test(row[1]))) {
    await visit(`view=units&unit=${unit}`);
    await follow("Machine code");
    assert.equal(await shown("[aria-label=Unit]").inputValue(), unit);
    if (name === "map")
      linesBesideMap.push(await textOf("[aria-label=Source] [aria-selected=true] .address"));
    await shown("[aria-label=Code]").press("ArrowDown");
    assert.equal(await shown("[aria-label=Unit]").inputValue(), unit);
  }
  assert.ok(linesBesideMap.includes("14"), "no unit of map has the line that calls it beside it");
});

/** Makes up a recording; see made_up.py. */
function makeUp(callers, ...rows) {
  const path = newFile("sonde");
  execFileSync("python3", ["-B", "-m", "tests.viewer.made_up", path, callers, ...rows]);
  return path;
}

async function openComparison(after, before) {
  await page.setViewportSize({ width: 1280, height: 2000 }); // Only rows in view exist.
  await open(writePage(after, "--diff", before), "view=procedures&sort=share");
}

/** The colour of the flame graph's first frame at a depth, as red, green and blue. */
function frameColour(depth) {
  return page.evaluate((y) => {
    const pen = document.querySelector(".stage canvas").getContext("2d");
    return [...pen.getImageData(300, y, 1, 1).data];
  }, 20 * depth + 4);
}

// These rows change by amounts on both sides of every threshold.
const RUNGS = Array.from({ length: 40 }, (_, rung) => 40 + 5 * rung);
const EVEN_RUNGS = RUNGS.map(() => 100);

test("a comparison has the thresholds of --diff", async () => {
  // The callers have no time of their own, so a table of self time must not count them.
  const [before, after] = [makeUp(200, ...EVEN_RUNGS), makeUp(200, ...RUNGS)];
  await openComparison(after, before);
  const verdicts = (await checkMarks(after, before)).map(({ verdict }) => verdict);
  assert.equal(verdicts.length, 40);
  assert.deepEqual(new Set(verdicts), new Set(["noise", "in-step", "more", "less"]));
});

test("frames have the marks of the tree and callers views", async () => {
  const specks = Array(1000).fill(1); // Those views leave them out, and do not count them.
  const [before, after] = [EVEN_RUNGS, RUNGS].map((rungs) => makeUp(2, ...rungs, ...specks));
  await openComparison(after, before);
  for (const [view, direction] of [
    ["tree", ""],
    ["callers", "inverted"],
  ]) {
    await visit(`view=flame&widths=base&direction=${direction}`);
    const frames = await framesUnderPointer();
    const pattern = /^(?: +\S+){5} {2}(.) +(row-\d+) /;
    const expected = reportOf(after, pattern, "--diff", before, "--view", view);
    assert.equal(expected.length, RUNGS.length);
    for (const [mark, name] of expected) {
      const [, , , facts] = frames.find((frame) => frame[1] === name);
      assert.equal(/[*~]/.exec(facts)?.[0] ?? " ", mark, `${name} in ${view}`);
    }
  }
});

test("a change in a row that is nearly the whole run is named, with its caveat", async () => {
  const [before, after] = [makeUp(0, 200), makeUp(0, 760)];
  await openComparison(after, before);
  assert.equal((await checkMarks(after, before))[0].mark, "~");
  await visit("view=summary");
  assert.deepEqual(await rowsOf(".changed", ".change", ".name"), [["+560 ms~", "row-0"]]);
  const caveat = sonde("report", after, "--diff", before).match(/^A row that is nearly.*/m)[0];
  assert.ok((await textOf(".sheet")).includes(caveat));
  assert.doesNotMatch(await textOf(".sheet"), /No procedure/);
  await visit("view=flame");
  const [red, , blue] = await frameColour(1);
  assert.ok(red > blue + 100, "its frame is not orange");
});

test("an activity that one run lacks is a change", async () => {
  const [without, withGc] = [makeUp(0, 500, 500), makeUp(0, 500, 500, "577:gc")];
  await open(writePage(withGc, "--diff", without), "view=flame");
  await follow("GC", ".timeline");
  assert.match(await textOf(".cursor"), /^row-2.*\+577 ms \*, costs more/);
  await open(writePage(without, "--diff", withGc), await address());
  await follow("Summary");
  assert.deepEqual(await rowsOf(".changed", ".change", ".name"), [["−577 ms*", "row-2"]]);
});

test("a comparison marks the changes that --diff marks", async () => {
  await openComparison(recording, base);
  await checkMarks(recording, base);
  await visit("view=summary");
  assert.match(await textOf(".findings li"), /^descend costs more: /);
  await visit("view=flame");
  assert.match(await textOf(".cursor"), /^descend.*\+.*costs more/);
  const [red, , blue] = await frameColour(3);
  assert.ok(red > blue + 100, "the caller of descend is not orange");
});

test("a comparison that cannot be made says why", async () => {
  const notice = () => shown(".notice").allTextContents();
  await open(writePage(recording, "--diff", base), "from=1000000");
  assert.deepEqual(await notice(), ["The comparison is off: the base has no such range of time."]);
  await visit("view=summary");
  assert.deepEqual(await notice(), []);

  const wall = record("profile", "--mode", "wall", "-c", "(usleep 50000)");
  await open(writePage(recording, "--diff", wall));
  assert.match((await notice())[0], /wall-clock time, and the other CPU time/);
  const zoneless = record("profile", "-c", "(do ((i 0 (+ i 1))) ((= i 50000000)))");
  await open(writePage(recording, "--diff", zoneless), "zone=1");
  assert.match((await notice())[0], /the base has no zone \w+/);

  const trace = record("trace", "calls.scm");
  await open(writePage(trace, "--diff", base));
  assert.match((await notice())[0], /comparison is off: this recording is a call trace/);
  assert.doesNotMatch(await textOf(".sheet"), /No procedure/);
  await open(writePage(base, "--diff", trace));
  assert.match((await notice())[0], /comparison is off: the base is a call trace/);
});
