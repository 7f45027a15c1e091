// On each program of bench/, the page ranks lines and marks changes as `sonde report` does. Both
// read the same recordings, so it does not matter what the samples happen to be.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { newFile, open, page, visit, writePage } from "./driver.js";
import { checkLineRanking, checkMarks } from "./reports.js";

// Runs the program until ITIMER_VIRTUAL ends it, so that a slow build takes no longer.
const EPILOGUE = `
(import (prefix (system foreign) c:) (prefix (system foreign-library) c:))
((c:foreign-library-function #f "setitimer" #:arg-types (list c:int '* '*))
 1 (c:make-c-struct (make-list 4 c:long) '(0 0 0 60000)) c:%null-pointer)
(do () (#f) (main))
`;

function profileBriefly(program, ...options) {
  const recording = newFile("sonde");
  const words = ["profile", "--hz", "4000", "--no-report", "-o", recording, ...options, program];
  const { signal, stderr } = spawnSync(process.env.SONDE, words, { encoding: "utf8" });
  assert.equal(signal, "SIGVTALRM", stderr);
  return recording;
}

await page.setViewportSize({ width: 1280, height: 5000 }); // Only rows in view exist.

for (const name of readdirSync("bench/programs")) {
  test(name, async () => {
    const program = newFile("scm");
    const parts = ["preludes/sonde.scm", `programs/${name}`].map((f) => readFileSync(`bench/${f}`));
    writeFileSync(program, parts.join("") + EPILOGUE);
    const [before, after] = [profileBriefly(program, "--jit=off"), profileBriefly(program)];
    await open(writePage(after, "--diff", before));
    await checkLineRanking(after);
    await visit("view=procedures");
    await checkMarks(after, before);
  });
}
