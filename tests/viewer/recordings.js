// Call traces; and recordings that are empty, cut short, or full of markup.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import {
  back,
  currentView,
  follow,
  isInSight,
  newFile,
  open,
  page,
  press,
  record,
  rowsOf,
  settled,
  shown,
  sonde,
  takeFaults,
  textOf,
  visit,
  writePage,
} from "./driver.js";

const trace = record("trace", "calls.scm");

async function traceRows() {
  const rows = await rowsOf("[role=treeitem]", ".code", ".value");
  return rows.map((row) => row.filter(Boolean).join(" = "));
}

async function selectedRow() {
  return (await rowsOf("[aria-selected=true]", ".code", ".value"))[0].join(" = ");
}

function cutCopy(file, extension, share) {
  const [copy, bytes] = [newFile(extension), readFileSync(file)];
  writeFileSync(copy, bytes.subarray(0, bytes.length * share));
  return copy;
}

test("a trace is a tree of calls with their values", async () => {
  await open(writePage(trace));
  assert.match(await textOf(".figures"), /Calls1,982to a depth of 14/);
  await follow("raise needle");
  assert.deepEqual((await traceRows()).slice(0, 11), [
    "(fibo 3) = 2",
    "(fibo 2) = 1",
    "(fibo 1) = 1",
    "(fibo 0) = 0",
    "(fibo 1) = 1",
    "(spin 2) = spun",
    "(spin 1)",
    "(spin 0) = spun",
    "(fail needle)",
    ";; raise needle",
    "(fibo 15) = 610",
  ]);
  const levels = await shown("[role=treeitem]").evaluateAll((rows) =>
    rows.map((row) => row.ariaLevel),
  );
  assert.equal(levels.slice(0, 11).join(""), "12332122121");
  assert.equal(await shown(".row .place").first().textContent(), "no return");
});

test("it folds, by pointer and by keys", async () => {
  await visit("view=trace");
  await page.getByRole("button", { name: "Fold all", exact: true }).click();
  assert.equal((await traceRows()).length, 4);
  await shown("button.fold").first().click();
  assert.deepEqual((await traceRows()).slice(0, 3), [
    "(fibo 3) = 2",
    "(fibo 2) = 1",
    "(fibo 1) = 1",
  ]);
  await press("End", "ArrowRight", "ArrowRight");
  assert.equal(await selectedRow(), "(fibo 14) = 377");
  await press("ArrowLeft", "*", "End");
  assert.equal(await selectedRow(), "(fibo 1) = 1");
  await page.getByRole("button", { name: "Fold all", exact: true }).click();
  assert.equal(await selectedRow(), "(fibo 15) = 610");
});

test("a search finds arguments and values inside folded calls", async () => {
  await press("Home", "/");
  await page.keyboard.type("144");
  await press("Enter");
  assert.equal(await selectedRow(), "(fibo 12) = 144");
  assert.equal(await textOf(".search output"), "1 of 3");
  await press("Shift+Enter");
  assert.equal(await textOf(".search output"), "3 of 3");
  await follow("Source", ".status");
  assert.match(await textOf("[aria-selected=true]"), /\(define \(fibo n\)/);
  await back();
  assert.equal(await selectedRow(), "(fibo 12) = 144");
});

test("a selected call and a selected procedure follow each other", async () => {
  await visit("view=trace");
  await shown(".row").filter({ hasText: "(spin 2)" }).click();
  await follow("Source", "nav");
  assert.match(await textOf("[aria-selected=true]"), /\(define \(spin n\)/);
  await shown("[aria-label=Source] .row").filter({ hasText: "(raise why)" }).click();
  await follow("Trace", "nav");
  assert.equal(await selectedRow(), "(fail needle) = ");
});

test("a range keeps the calls that were under way", async () => {
  const { events } = JSON.parse(sonde("export", trace, "--format", "json"));
  const from = events.find(({ text }) => text === "(fibo 15)").time;
  await visit(`view=trace&from=${from + 1}`);
  assert.equal((await traceRows())[0], "(fibo 15) = 610");
  await visit(`view=trace&to=${from}`);
  assert.match((await traceRows()).at(-1), /needle/);
});

test("a line after a jump is not inside the calls that the jump left", async () => {
  const program = newFile("scm");
  writeFileSync(
    program,
    "(define (f) (raise 1)) (guard (e (#t 0)) (f)) (guard (e (#t 0)) (raise 2))",
  );
  await open(writePage(record("trace", program)), "view=trace");
  assert.deepEqual(await traceRows(), ["(f)", ";; raise 1", ";; raise 2"]);
  const levels = await shown("[role=treeitem]").evaluateAll((rows) =>
    rows.map((row) => row.ariaLevel),
  );
  assert.equal(levels.join(""), "121");
});

test("tail calls fold into the call that they replace, which has their value", async () => {
  const program = newFile("scm");
  writeFileSync(
    program,
    `(define (less n) (- n 1))
     (define (spin n) (if (> n 0) (spin (less n)) 'spun))
     (define (fall n) (if (> n 0) (fall (- n 1)) (raise 'out)))
     (spin 500) (guard (e (#t e)) (fall 3)) (less 0)`,
  );
  await open(writePage(record("trace", program)), "view=trace");
  assert.deepEqual(await traceRows(), ["(spin 500) = spun", "(fall 3)", "(less 0) = -1"]);
  assert.match(await textOf(".row:nth-child(2)"), /no return/);
  await press("Home", "ArrowRight");
  const within = (await traceRows()).slice(1, 4);
  assert.deepEqual(within, ["(less 500) = 499", "(spin 499)", "(spin 498)"]);
  await press("End", "ArrowUp", "ArrowUp");
  assert.equal(await selectedRow(), "(spin 0) = spun");
  await press("ArrowLeft", "ArrowLeft");
  assert.equal((await traceRows()).length, 3);
});

test("a search of a deep trace brings its match into a narrow window", async () => {
  const program = newFile("scm");
  writeFileSync(program, "(define (down n) (if (= n 0) 0 (+ 1 (down (- n 1))))) (down 300)");
  await page.setViewportSize({ width: 420, height: 700 });
  await open(writePage(record("trace", program)), "view=trace");
  for (const text of ["down 17)", "down 299)"]) {
    await shown("input").fill(text);
    await press("Enter");
    assert.ok(await isInSight("[aria-selected=true] mark"), text);
  }
  await page.setViewportSize({ width: 1280, height: 1000 });
});

test("a trace deeper than any window can be scrolled to its end", async () => {
  const program = newFile("scm");
  writeFileSync(program, "(define (down n) (if (= n 0) 'end (list (down (- n 1))))) (down 400000)");
  await open(writePage(record("trace", "--width", "40", program)), "view=trace");
  await page.getByRole("button", { name: "Unfold all" }).click();
  await shown(".list").evaluate((list) => (list.scrollTop = list.scrollHeight));
  await settled();
  assert.equal((await traceRows()).at(-1), "(down 0) = end");
});

test("markup in names, values, source and paths stays text", async () => {
  const name = '</script><b id="taken">größe & λ';
  const profile = writePage(record("profile", "markup.scm", "</title><b id=taken>"));
  const calls = writePage(record("trace", "markup.scm"));
  const expected = [
    [profile, "summary", name, '<b id="taken">', "markup.scm </title><b id=taken>"],
    [profile, "flame", name],
    [profile, "procedures", name],
    [
      profile,
      "source",
      '<script>document.title = "taken"</script><!-- <img src="missing.png"> &amp;',
    ],
    [profile, "units", name],
    [calls, "trace", name, "\"</script><b id='taken'>\""],
  ];
  for (const [file, view, ...texts] of expected) {
    await (page.url().includes(file) ? visit(`view=${view}`) : open(file, `view=${view}`));
    for (const text of texts) assert.ok((await textOf("body")).includes(text), `${view}: ${text}`);
    assert.equal(await page.locator("#taken, img").count(), 0);
    assert.notEqual(await page.title(), "taken");
  }
});

/** Allocation is sampled at random, so one run in some hundred of even an empty program has it. */
function recordNothing(program) {
  const recording = record("profile", "--hz", "1", program);
  const isEmpty = sonde("report", "--view", "alloc", recording).startsWith("No allocation");
  return isEmpty ? recording : record("profile", "--hz", "1", program);
}

test("an empty recording says why", async () => {
  const program = newFile("scm");
  writeFileSync(program, "");
  await open(writePage(recordNothing(program)));
  assert.match(await textOf(".empty"), /too short to sample.*every 1.00 s.*--loop N/);
  await open(writePage(record("trace", program)), "view=trace");
  assert.match(await textOf(".empty"), /no events.*called no procedure/);
});

test("a recording that is cut short shows what it has, and says so", async () => {
  await open(writePage(cutCopy(trace, "sonde", 0.95)));
  assert.match(await textOf(".notice"), /^This recording is partial: /);
  assert.equal(await currentView(), "summary");
});

test("a page that is cut short says so", async () => {
  // Where it is cut decides whether base64 or deflate fails. Firefox logs the latter by itself.
  const whole = readFileSync(writePage(trace));
  for (const further of [0, 1]) {
    const cut = newFile("html");
    writeFileSync(cut, whole.subarray(0, Math.floor(whole.length * 0.99) + further));
    await open(cut);
    assert.match(await textOf(".empty"), /cannot be read.*sonde view/);
    const faults = takeFaults();
    const thrown = faults.filter((fault) => !fault.includes("from the ReadableStream"));
    assert.equal(thrown.length, 1, faults.join("\n"));
  }
});

async function chooseThread(label) {
  await page.getByLabel("Thread", { exact: true }).selectOption({ label });
  await settled();
}

test("a trace shows the calls of the thread that is chosen", async () => {
  await open(writePage(record("trace", "--only", "outer,inner", "threads.scm")), "view=trace");
  await chooseThread("2 other");
  assert.deepEqual(await traceRows(), ["(outer theirs) = (theirs)", "(inner theirs) = theirs"]);
  await shown("[role=treeitem]").last().click();
  await settled();
  assert.equal(await selectedRow(), "(inner theirs) = theirs");
  await chooseThread("1 main");
  assert.deepEqual(await traceRows(), ["(outer mine) = (mine)", "(inner mine) = mine"]);
});

test("the samples of one thread are those of its report", async () => {
  const recording = record("profile", "--mode", "wall", "threads.scm");
  await open(writePage(recording));
  await chooseThread("2 other");
  const [, count] = /Sample count: (\d+)/.exec(sonde("report", recording, "--thread", "2"));
  assert.ok((await textOf(".figures")).includes(`Samples${Number(count).toLocaleString("en")}`));
});
