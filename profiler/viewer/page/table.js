// A table that sorts by the column that the place names.

import { fill, html } from "viewer/dom.js";
import { share } from "viewer/format.js";
import { href } from "viewer/place.js";
import { VirtualList } from "viewer/virtual_list.js";
import { activityBar, meter } from "viewer/widgets.js";

/** @import { Child } from "viewer/dom.js" */
/** @import { Sums } from "viewer/sums.js" */

/**
 * Numbers sort greatest first, and texts in the order of the alphabet.
 * @template Row
 * @typedef {object} TableColumn
 * @property {string} key
 * @property {string} title
 * @property {string} style The classes of its cells, which set its width.
 * @property {(row: Row) => number | string} value
 * @property {(row: Row) => Child[]} cell
 * @property {string} [hint]
 */

/**
 * A bar for each row's cost; of time, it is split by activity.
 * @template Row
 * @param {Sums} sums
 * @param {Row[]} rows The costliest fills the column.
 * @param {(row: Row) => number} value
 * @param {(row: Row) => ArrayLike<number>} works Its value for each work.
 * @returns {TableColumn<Row>}
 */
export function activityColumn({ profile, isTime }, rows, value, works) {
  const greatest = rows.reduce((most, row) => Math.max(most, value(row)), 0);
  return {
    key: "activity",
    title: isTime ? "Activity" : "",
    style: "graphic optional",
    value,
    cell: (row) => [
      isTime ? activityBar(profile, works(row), greatest) : meter(share(value(row), greatest)),
    ],
  };
}

const ALPHABET = new Intl.Collator("en", { numeric: true });

/**
 * @param {number | string} a
 * @param {number | string} b
 */
function compare(a, b) {
  return typeof a === "number" ? Number(b) - a : ALPHABET.compare(a, `${b}`);
}

/** @template Row */
export class Table {
  /** @type {Row[]} */
  rows = [];
  /** @type {TableColumn<Row>[]} */
  #columns = [];
  #order = "";
  #heading = html("div", "heading row");

  /**
   * @param {string} label
   * @param {(row: Row, how: "key" | "click") => void} select
   * @param {(row: Row) => void} open
   */
  constructor(label, select, open) {
    this.list = new VirtualList({
      label,
      role: "listbox",
      row: (index) =>
        html(
          "div",
          "",
          ...this.#columns.map(({ key, style, cell }) =>
            html("span", { class: `cell ${style}`, "data-column": key }, ...cell(this.rows[index])),
          ),
        ),
      select: (index, how) => select(this.rows[index], how),
      open: (index) => open(this.rows[index]),
    });
    this.element = html("div", "table", this.#heading, this.list.element);
  }

  /**
   * @param {TableColumn<Row>[]} columns
   * @param {Row[]} rows In the order that breaks ties.
   * @param {string} sort A column's key, after "-" for the reverse order.
   * @param {Row | undefined} selected
   */
  show(columns, rows, sort, selected) {
    const isReversed = sort.startsWith("-");
    const by = columns.find(({ key }) => key === sort.slice(Number(isReversed))) ?? columns[0];
    const sign = isReversed ? -1 : 1;
    const keyed = rows.map((row) => ({ row, value: by.value(row) }));
    this.rows = keyed.sort((a, b) => sign * compare(a.value, b.value)).map(({ row }) => row);
    this.#columns = columns;

    const isFalling = (typeof keyed[0]?.value === "string") === isReversed;
    fill(
      this.#heading,
      ...columns.map(({ key, title, style, hint }) =>
        html(
          "a",
          {
            class: `cell ${style}`,
            href: href({ sort: key === by.key && !isReversed ? `-${key}` : key }),
            title: hint,
            "data-key": `sort ${key}`,
            "data-order": key === by.key && (isFalling ? "falling" : "rising"),
          },
          title,
        ),
      ),
    );
    const cursor = selected === undefined ? -1 : this.rows.indexOf(selected);
    // A new order is read from its top, wherever the selection has gone.
    if (sort !== this.#order) this.list.rewind(cursor);
    this.#order = sort;
    this.list.show(rows.length, cursor);
  }
}
