// Reads the rows of `sonde report` and those of the page, and compares them.
import assert from "node:assert/strict";
import { rowsOf, shown, sonde } from "./driver.js";

/** The groups of each line of a view that `pattern` matches. */
export function reportOf(subject, pattern, ...options) {
  const lines = sonde("report", subject, ...options).split("\n");
  const rows = lines.map((line) => pattern.exec(line)?.slice(1)).filter(Boolean);
  assert.ok(rows.length > 0, `no rows in ${lines.join("\n")}`);
  return rows;
}

/** As near as figures can be that are rounded to these many decimals. */
export function assertRounded(text, exact, decimals) {
  const error = Math.abs(parseFloat(text) - exact);
  assert.ok(error <= 0.56 * 10 ** -decimals, `${text} is not ${exact}`);
}

/** A report also has rows that only allocated. */
export function isCostly([percent]) {
  return percent > 0;
}

export function number(text) {
  return Number(text.replaceAll(",", ""));
}

/** What both the page and the reports call a procedure. */
export function key(name, place) {
  return `${name.replace(/@\d+$/, "")} ${place.includes(":") ? place : ""}`;
}

/** The table's rows, each with its cells' texts or exact values by column. */
export async function table() {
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
      mark: row.querySelector(".mark")?.textContent,
      verdict: row.querySelector(".change")?.classList[1],
    })),
  );
  return new Map(rows.map((row) => [row.number ?? key(row.name, row.place), row]));
}

/** Checks the summary's costliest lines against the head of `--view lines`. */
export async function checkLineRanking(recording) {
  const ranking = "section:has(h2:text-is('Costliest lines')) .ranking";
  const rows = await rowsOf(ranking, ".number", ".label > :first-child");
  const pattern = /^ *([\d.]+) +\d+ {2}(?:[^\s:]*\/)?(\S+)/;
  const expected = reportOf(recording, pattern, "--view", "lines").slice(0, 10);
  assert.deepEqual(
    rows.map(([, line]) => line),
    expected.map(([, line]) => line),
  );
  rows.forEach(([share], rank) => assertRounded(share, expected[rank][0], 1));
}

/** Checks the table of a comparison against `--diff`, and returns the page's rows for its rows. */
export async function checkMarks(after, before) {
  const rows = await table();
  const pattern = /^ *([\d.]+) +[\d.]+ +\S+ +[\d.]+ +[\d.]+ {2}(.) {2}(.+?) {2,}(\S+)$/;
  return reportOf(after, pattern, "--diff", before).map(([seconds, mark, name, place]) => {
    const row = rows.get(key(name, place.replace(/.*\//, "")));
    assert.ok(row, `the table lacks ${name}`);
    assertRounded(seconds, row.base / 1e9, 2);
    assert.equal(row.mark, mark.trim(), name);
    return row;
  });
}
