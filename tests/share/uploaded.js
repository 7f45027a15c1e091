// After the browser's name, the arguments are a page's URL and the recording that it was made of.
import assert from "node:assert/strict";
import { test } from "node:test";
import { open, page, textOf, writePage } from "../viewer/driver.js";

const [link, recording] = process.argv.slice(3);

async function proceduresOf(source) {
  await open(source, "view=procedures");
  return textOf("main");
}

test("the page on the server shows what the page in a file does", async () => {
  const served = await proceduresOf(new URL(link));
  assert.ok(page.url().startsWith(link));
  assert.match(served, /hoard/);
  assert.equal(served, await proceduresOf(writePage(recording)));
});
