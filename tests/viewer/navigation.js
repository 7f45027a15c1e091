// A reader finds the way from view to view and back, with the pointer or with keys alone.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  address,
  back,
  currentView,
  follow,
  hasJit,
  isFirefox,
  isInSight,
  open,
  page,
  press,
  record,
  rowsOf,
  settled,
  shown,
  textOf,
  visit,
  writePage,
} from "./driver.js";

const file = writePage(record("profile", "--hz", "4000", "mixed.scm", "400"));
await open(file);

const SELECTED_LINE = "[aria-label=Source] [aria-selected=true]";
const SELECTED_INSTRUCTION = "[aria-label=Code] [aria-selected=true]";

async function namesInTable() {
  return (await rowsOf(".rows .row", ".name")).flat();
}

/** The point of the flame graph at a share of its width, in the row of that depth. */
async function flamePoint(share, depth) {
  const { x, y, width } = await shown(".stage canvas").boundingBox();
  return [x + share * width, y + 20 * depth + 10];
}

async function search(text) {
  await press("/");
  await page.keyboard.type(text);
  await press("Enter");
}

test("findings name their causes, and lead to them", async () => {
  await visit("view=summary&zone=2");
  assert.match(await textOf(".findings"), /\d+% is GC, mostly from build at mixed.scm:29\./);
  await follow("mixed.scm:29", ".findings");
  assert.match(await textOf(SELECTED_LINE), /29 +\(if \(= n 0\)/);
  await back();
  assert.equal(await currentView(), "summary");
});

test("a finding says so if it is about more than the filters let through", async () => {
  await visit("view=summary&zone=2");
  assert.doesNotMatch(await textOf(".findings"), /In the whole zone/);
  await visit("view=summary&zone=2&work=0");
  assert.match(await textOf(".findings"), /In the whole zone, \d+% is GC/);
});

test("a deoptimisation leads to its exit and the recompilation", { skip: !hasJit }, async () => {
  await visit("view=summary");
  const finding = shown(".findings li").filter({ hasText: /^step/ });
  assert.match(await finding.textContent(), /^step deoptimised once: x .* fixnum, then a float\.$/);
  await finding.getByText("deoptimised").click();
  await settled();
  const nodes = (await rowsOf("svg .node", ".name", ".note")).map((node) => node.join(": "));
  assert.equal(nodes[0], "step: mixed.scm:18:1");
  assert.match(
    nodes.slice(1).join("\n"),
    /^Unit \d+: compiled .*\nexit ×1: x .* float\nretired: .*\nUnit \d+: recompiled/,
  );
  await shown("svg .taken rect").first().click();
  await settled();
  // Where the recording lacks the unit's code, that leads to the definition.
  assert.match(await textOf(SELECTED_LINE), /\(\+ x 1\)|\(step x\)/);

  await visit("view=units");
  await follow("All exits");
  assert.match(await textOf("svg .exit:not(.taken)"), /^exitif .* at mixed.scm:/);
});

test("a frame says that it was tail-called", async () => {
  const program = `(define (burn n) (do ((i 0 (+ i 1))) ((= i n))))
    (define (render) (burn 100000000))
    (define (main) (render) #t)
    (main)`;
  const tails = writePage(record("profile", "--hz", "4000", "-c", program));
  await open(tails, "view=flame");
  await search("burn");
  assert.match(await textOf(".cursor"), /^burn.*tail call/);
  await open(tails, "view=flame");
  await search("render");
  assert.match(await textOf(".cursor"), /^render(?!.*tail call)/);
  await open(file);
});

test("a frame leads to its source and its unit, and back", async () => {
  await visit("view=flame");
  await search("scramble");
  assert.match(await textOf(".search output"), /^1 procedure, [\d.]+%$/);
  assert.match(await textOf(".cursor"), hasJit ? /^scramble.*inlined/ : /^scramble/);
  assert.match(await textOf(".inspector section"), /^Callers.*stir/);

  await follow("Source", ".inspector");
  assert.match(await textOf(SELECTED_LINE), /11 +\(modulo/);
  await follow("Flame graph", ".status");
  assert.match(await textOf(".cursor"), /^scramble/);
  if (hasJit) {
    await follow(/^Unit \d+$/, ".inspector");
    assert.equal(await textOf("svg .root .name"), "stir");
    assert.match(await textOf("svg .inlined"), /%scrambleinlined at mixed.scm:15:13$/);
    await follow("Machine code");
    assert.match(await textOf(SELECTED_INSTRUCTION), /%.*[\dA-F]{4}[a-z]+/);
    for (const view of ["units", "flame"]) {
      await back();
      assert.equal(await currentView(), view);
    }
  }
  await back();
  await back();
  assert.equal(await shown("input").inputValue(), "scramble");
});

test("the pointer selects and zooms, and the address keeps the place", async () => {
  await visit("view=flame");
  await page.mouse.dblclick(...(await flamePoint(0.05, 4)));
  if (isFirefox) await press("Enter"); // Playwright's double click reaches it as two single ones.
  await settled();
  assert.match(await textOf(".cursor"), /^descend.*recursion folded/);
  await open(file, await address());
  await page.mouse.move(...(await flamePoint(0.98, 4)));
  assert.match(await textOf(".tip"), /^descend/);
  await follow(/^Zoomed/);
  await page.mouse.move(...(await flamePoint(0.8, 4)));
  assert.doesNotMatch(await textOf(".tip"), /^descend/);
});

test("a search leaves a zoom that hides its match", async () => {
  await visit("view=flame");
  await search("descend");
  await shown(".flames").press("Enter");
  assert.equal(await textOf(".tools .chip"), "Zoomed");
  await shown("input").fill("build");
  await settled();
  assert.match(await textOf(".cursor"), /^build/);
  assert.equal(await shown(".tools .chip").count(), 0);
});

test("Escape leaves a search box, in every view", async () => {
  for (const view of ["flame", "procedures", "source"]) {
    await visit(`view=${view}`);
    await press("/", "s", "Escape");
    assert.equal(await shown("input").inputValue(), "");
    assert.ok(await page.evaluate(() => document.activeElement.matches(".flames, .list")), view);
  }
});

test("the selection carries over from tab to tab", async () => {
  await visit("view=source&source=1&line=11");
  await shown("[aria-label=Source] .row").filter({ hasText: "(cons (build" }).click();
  await follow("Flame graph", "nav");
  assert.match(await textOf(".cursor"), /^build/);
  await follow("Procedures", "nav");
  assert.equal(await textOf("[aria-selected=true] .name"), "build");
  if (hasJit) {
    await follow("Units", "nav");
    assert.match(await textOf(".status .name"), /^build$/);
  }
  await follow("Source", "nav");
  assert.match(await textOf(SELECTED_LINE), /^[^(]*29 /);
});

test("keys alone walk the flame graph, the table and the code", async () => {
  await visit("view=summary");
  await press("2", "ArrowUp", "ArrowUp");
  assert.match(await textOf(".cursor"), /^for-a-while/);
  await press("ArrowDown", "ArrowRight", "ArrowLeft", "ArrowDown", "Enter");
  assert.match(await textOf(".cursor"), /^descend/);
  assert.equal(await textOf(".tools .chip"), "Zoomed");
  await press("Escape", "3", "Home", "ArrowDown");
  assert.equal(await textOf(".inspector h1"), (await namesInTable())[1]);
  await press("Home", "Enter");
  assert.match(await textOf(SELECTED_LINE), /depth/);

  await visit("view=source&source=1&line=16&level=bytecode");
  await shown("[aria-label=Source]").press("Enter");
  while (!/jump-if-false/.test(await textOf(SELECTED_INSTRUCTION))) await press("ArrowDown");
  const [, target] = /-> (\d+)/.exec(await textOf(SELECTED_INSTRUCTION));
  assert.ok((await shown(".arrows .followed").count()) > 1);
  await press("Enter");
  assert.equal(await textOf(`${SELECTED_INSTRUCTION} .address`), target);
  assert.match(await textOf(SELECTED_LINE), /14 +\(do/);
});

test("a line opens into IR with its jumps", { skip: !hasJit }, async () => {
  await visit("view=source&source=1&line=11");
  await follow("IR");
  assert.match(await textOf("[aria-label=Code]"), /multiply/);
  await shown(".follow").first().click();
  assert.match(await textOf(`${SELECTED_INSTRUCTION} .address`), /^b\d+$/);
});

test("the table sorts and filters", async () => {
  await visit("view=procedures");
  await follow(/^Cumulative/);
  assert.match((await namesInTable())[0], /^(main|for-a-while)$/);
  await follow(/^Procedure\W*$/);
  const names = await namesInTable();
  assert.deepEqual(names, [...names].sort(new Intl.Collator("en", { numeric: true }).compare));
  await follow(/^Procedure\W*$/);
  assert.equal((await namesInTable())[0], names.at(-1));
  await search("SCR");
  assert.deepEqual(await namesInTable(), ["scramble"]);
});

test("a range of the timeline filters every view", async () => {
  await visit("view=summary");
  const samples = async () => Number((await textOf(".figure:nth-child(2) dd")).replace(",", ""));
  const all = await samples();
  const { x, y, width } = await shown(".track").boundingBox();
  await page.mouse.move(x + width / 2, y + 20);
  await page.mouse.down();
  await page.mouse.move(x + width + 5, y + 20);
  await page.mouse.up();
  await settled();
  const [later, from] = [await samples(), /from=(\d+)/.exec(await address())[1]];
  await visit(`view=summary&to=${from}`);
  assert.equal(later + (await samples()), all);

  // The program is done with `scramble` before it starts on `descend`.
  let to = 2 * from;
  do await visit(`view=procedures&to=${(to = Math.round(to * 0.7))}`);
  while ((await namesInTable()).includes("descend"));
  assert.ok((await namesInTable()).includes("scramble"));
  await follow("Flame graph", "nav");
  await search("descend");
  assert.equal(await textOf(".search output"), "0 procedures, 0.0%");
  await follow("Source", "nav");
  const hot = (await rowsOf("[aria-label=Source] .row", ".address", ".share")).filter(
    ([, share]) => share,
  );
  assert.deepEqual(
    hot.map(([line]) => line).filter((line) => ["11", "24"].includes(line)),
    ["11"],
  );

  await shown(".track").press("Escape");
  assert.equal(await shown(".chip").count(), 0);
  await press("+", "ArrowRight");
  assert.match(await textOf(".chip"), / to /);
  await visit("view=summary&from=1000&to=1000");
  await shown(".track").focus();
  await press("-");
  assert.equal(await textOf(".chip"), "500 ns to 1.50 µs");
});

test("every view says when the filters leave no samples", async () => {
  for (const view of ["summary", "flame", "procedures", "source"]) {
    await visit(`view=${view}&from=1&to=2`);
    assert.equal(await textOf(".notice"), "This range of time has no samples.");
  }
  await visit("view=flame&from=1&to=2&zone=1");
  assert.equal(await textOf(".notice"), "No samples pass these filters.");
  await visit("view=flame");
  assert.equal(await shown(".notice").count(), 0);
});

test("a zone or an activity is a filter too", async () => {
  await visit("view=summary");
  await follow(/ trees$/);
  await follow("Procedures", "nav");
  assert.equal((await namesInTable())[0], "build");
  assert.ok(!(await namesInTable()).includes("scramble"));
  await visit("view=procedures");
  await follow("GC", ".timeline");
  assert.equal((await namesInTable())[0], "build");
});

test("a new address wins over a step that has not reached the address", async () => {
  await visit("view=procedures");
  await page.evaluate(() => {
    const list = document.querySelector(".list[aria-label=Procedures]");
    list.dispatchEvent(new KeyboardEvent("keydown", { key: "End" }));
    location.hash = "view=source";
    document.body.click(); // This writes the step at once, as its timer would have later.
  });
  await settled();
  assert.equal(await currentView(), "source");
});

test("an address that makes no sense shows something", async () => {
  const nonsense =
    "procedure=9999&source=77&line=99999&unit=4444&zone=9&work=x&zoom=1.2.x&frame=." +
    "&sort=-&level=low&search=%28%5B*&measure=1&event=3&widths=base";
  for (const view of ["flame", "procedures", "source", ...(hasJit ? ["units"] : []), "trace"]) {
    for (const range of ["", "&from=99999999999999&to=1"]) {
      await visit(`view=${view}&${nonsense}${range}`);
      assert.equal(await currentView(), view === "trace" ? "summary" : view);
      assert.doesNotMatch(await textOf("body"), /NaN|undefined|Infinity/);
    }
  }
});

function paper() {
  return page.evaluate(() => getComputedStyle(document.body).backgroundColor);
}

function switchTheme() {
  return page.getByRole("button", { name: /light and dark/ }).click();
}

test("the choice of theme outlasts a reload", async () => {
  const light = await paper();
  await switchTheme();
  await open(file);
  assert.notEqual(await paper(), light);
  await switchTheme();
  await open(file);
  assert.equal(await paper(), light);
});

// Playwright cannot change the system's theme for Firefox.
test("the theme is otherwise the system's", { skip: isFirefox }, async () => {
  const light = await paper();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await paper(), light);
  await switchTheme();
  assert.equal(await paper(), light);
});

test("each view fits a narrow window", async () => {
  await page.setViewportSize({ width: 360, height: 700 });
  for (const view of ["summary", "flame", "procedures", "source", "units"]) {
    await visit(`view=${view}`);
    const overflow = await shown("html").evaluate((html) => html.scrollWidth - html.clientWidth);
    assert.equal(overflow, 0, view);
  }
});

test("in a narrow window, what a link leads to is in sight", async () => {
  await page.setViewportSize({ width: 420, height: 600 });
  await visit("view=summary");
  await follow(/% mixed.scm:29/, ".rankings");
  assert.ok(await isInSight(`${SELECTED_LINE} .address`));
  await follow("Table", ".status");
  assert.ok(await isInSight(".table [aria-selected=true] .name"));
  if (hasJit) {
    await follow(/^Unit \d+$/, ".inspector");
    assert.ok(await isInSight("svg .current rect"));
    await follow("Machine code");
    assert.ok(await isInSight(`${SELECTED_INSTRUCTION} .code`));
  }
  await follow("Summary", "nav");
  await follow(/ trees$/);
  assert.ok(await isInSight(".chip"));
});

// Only Chromium's protocol makes touches that go through the browser's own handling of gestures.
test("a swipe over the timeline scrolls, unless it is sideways", { skip: isFirefox }, async () => {
  const session = await page.context().newCDPSession(page);
  async function swipe(right, down) {
    const box = await shown(".track").boundingBox();
    const [x, y] = [box.x + 100, box.y + box.height - 5];
    for (let step = 0; step <= 5; step++) {
      const touchPoints = [{ x: x + (right * step) / 5, y: y + (down * step) / 5 }];
      const type = step === 0 ? "touchStart" : "touchMove";
      await session.send("Input.dispatchTouchEvent", { type, touchPoints });
    }
    await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await settled();
  }
  await open(file);
  await swipe(150, 0);
  const range = await textOf(".chip");
  const place = await shown(".selection").getAttribute("style");
  await swipe(4, -100);
  await page.waitForFunction(() => scrollY > 0);
  assert.equal(await textOf(".chip"), range);
  assert.equal(await shown(".selection").getAttribute("style"), place);
});
