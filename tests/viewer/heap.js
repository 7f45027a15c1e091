// The page of a census of the heap.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  currentView,
  follow,
  open,
  press,
  record,
  rowsOf,
  shown,
  sonde,
  textOf,
  visit,
  writePage,
} from "./driver.js";

const before = record("heap", "leak.scm", "1000");
const after = record("heap", "leak.scm", "10000");
const file = writePage(after);
const PATH = ["listeners", "list", "listen!/lambda", "r", "|<img src=x>|", "body", "bytevector"];

async function names() {
  return (await rowsOf(".list .row", ".name")).flat();
}

test("it opens on the path to the leak, with the figures of the report", async () => {
  await open(file);
  assert.equal(await currentView(), "retainers");
  assert.deepEqual((await names()).slice(0, PATH.length + 1), [...PATH, "cache"]);
  const [[share, bytes]] = await rowsOf(".list .row", '[data-column="share"]', "data");
  const row = sonde("report", after).split("\n")[1].trim().split(/ +/);
  assert.deepEqual([share, bytes], [`${row[0]}%`, `${row[1]} ${row[2]}`]);
});

test("keys fold the tree, and a search finds what is folded away", async () => {
  await open(file);
  await press("ArrowDown", "ArrowLeft");
  assert.deepEqual((await names()).slice(0, 2), ["listeners", "cache"]);
  await press("ArrowDown", "ArrowRight", "ArrowRight", "ArrowRight");
  assert.deepEqual((await names()).slice(1, 4), ["cache", "hash-table", "value"]);
  await visit("view=retainers&search=img");
  assert.deepEqual((await names()).slice(0, 5), PATH.slice(0, 5));
});

test("types, sites and the source are a link away", async () => {
  await open(file);
  await follow("leak.scm:2:1");
  assert.match(await textOf('.list [aria-selected="true"]'), /define listeners/);
  await follow("Types");
  assert.equal((await names())[0], "bytevector");
  await follow("Procedures");
  assert.equal((await names())[0], "make-bytevector");
  assert.match(await textOf(".notice"), /where the live data was allocated/);
});

test("a comparison leads with what grew", async () => {
  await open(writePage(after, "--diff", before));
  const [first] = await rowsOf(".list .row", '[data-column="growth"]', ".name");
  assert.deepEqual(first, ["+144 kB", "cache"]);
  assert.equal(await shown(".notice").count(), 0);
});
