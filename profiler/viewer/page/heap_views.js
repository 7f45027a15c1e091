// The views of a census of the heap: the tree of retainers, and the table of types.

import { button, fill, html, onKeys } from "viewer/dom.js";
import * as format from "viewer/format.js";
import { go } from "viewer/place.js";
import { Table } from "viewer/table.js";
import { VirtualList } from "viewer/virtual_list.js";
import { link, marked, meter, moveBy, searchBox, searchPattern, toLine } from "viewer/widgets.js";

/** @import { Branch, Heap, LiveSum, Term, TypeRow } from "viewer/heap.js" */
/** @import { Profile } from "viewer/profile.js" */
/** @import { View } from "viewer/scene.js" */

// At first, a branch is open if it has this much of all the growth.
const OPEN_SHARE = 0.05;

/** @type {Record<string, string>} */
const KIND_NOTES = { variable: "variable", closure: "closure", gap: "by several ways" };

/**
 * @param {Heap} heap
 * @param {string} title Of the column of bytes.
 * @returns {import("viewer/table.js").TableColumn<LiveSum>[]}
 */
function figureColumns({ branches: [all], isCompared }, title) {
  /** @type {import("viewer/table.js").TableColumn<LiveSum>} */
  const growth = {
    key: "growth",
    title: "Growth",
    hint: "Since the base",
    style: "number wider",
    value: (row) => row.growth,
    cell: (row) => [row.growth !== 0 && format.signed(row.growth, format.bytes)],
  };
  const value = (/** @type {LiveSum} */ { bytes }) => bytes;
  return [
    ...(isCompared ? [growth] : []),
    {
      key: "share",
      title: "Share",
      hint: "Of all the live data",
      style: "number",
      value,
      cell: ({ bytes }) => [format.percent(bytes, all.bytes, 2)],
    },
    {
      key: "meter",
      title: "",
      style: "graphic optional",
      value,
      cell: ({ bytes }) => [meter(format.share(bytes, all.bytes))],
    },
    {
      key: "bytes",
      title,
      style: "number wider",
      value,
      cell: ({ bytes }) => [html("data", { value: bytes }, format.bytes(bytes))],
    },
    {
      key: "objects",
      title: "Objects",
      style: "number wider optional",
      value: ({ objects }) => objects,
      cell: ({ objects }) => [format.count(objects)],
    },
  ];
}

/**
 * @param {Profile} profile
 * @param {Term} term
 * @param {RegExp | null} pattern
 * @param {Term} [sharer]
 */
function termLabel(profile, { label, kind, position }, pattern, sharer) {
  return [
    html("span", "name", ...marked(sharer ? `${label} and ${sharer.label}` : label, pattern)),
    html("span", "place", sharer ? "shared" : KIND_NOTES[kind]),
    position.source > 0 &&
      link(toLine(position, -1), "place", format.exactPlace(profile, position)),
  ];
}

/** @param {Heap} heap */
function totals({ branches: [all], isCompared, wantedBytes }) {
  return [
    `${format.bytes(all.bytes)} in ${format.counted(all.objects, "object")}`,
    isCompared && `, ${format.signed(all.growth, format.bytes)} since the base`,
    wantedBytes > 0 &&
      `. Their retainers needed ${format.bytes(wantedBytes)} more memory than could be had.`,
  ];
}

/**
 * The branches that are in sight, in order. A search shows the ways to all that it finds.
 * @param {Heap} heap
 * @param {Set<Branch>} open
 * @param {RegExp | null} pattern
 */
function visibleBranches({ branches }, open, pattern) {
  /** @type {Set<Branch | undefined>} */
  const onWay = new Set();
  for (const branch of pattern ? branches.slice(1).reverse() : [])
    if (onWay.has(branch) || pattern?.test(branch.term.label)) onWay.add(branch).add(branch.parent);
  /** @type {(parent: Branch) => Branch[]} */
  const beneath = (parent) => {
    const found = parent.children.filter((child) => onWay.has(child));
    const isWhole = parent.level < 0 ? !pattern : open.has(parent);
    const shown = found.length === 0 && isWhole ? parent.children : found;
    return shown.flatMap((child) => [child, ...beneath(child)]);
  };
  return beneath(branches[0]);
}

/**
 * @param {Profile} profile
 * @returns {View}
 */
export function retainersView(profile) {
  const heap = /** @type {Heap} */ (profile.heap);
  const { branches } = heap;
  const whole = branches[0].children.reduce((sum, root) => sum + Math.max(0, root.growth), 0);
  const open = new Set(branches.filter(({ growth }) => growth > OPEN_SHARE * whole));
  const columns = figureColumns(heap, "Retained");
  /** @type {Branch[]} */
  let rows = [];
  /** @type {Branch | undefined} */
  let selected;
  /** @type {RegExp | null} */
  let pattern = null;

  function draw() {
    rows = visibleBranches(heap, open, pattern);
    list.show(rows.length, selected ? rows.indexOf(selected) : -1);
  }

  /** @param {Branch} branch */
  function toggle(branch) {
    if (!open.delete(branch)) open.add(branch);
    draw();
  }

  /** @param {Branch} branch */
  const isExpanded = (branch) => rows[rows.indexOf(branch) + 1]?.parent === branch;

  /** @param {Branch} branch */
  function row(branch) {
    const folds = branch.children.length > 0;
    return html(
      "div",
      { "aria-level": branch.level + 1, "aria-expanded": folds && `${isExpanded(branch)}` },
      ...columns.map(({ key, style, cell }) =>
        html("span", { class: `cell ${style}`, "data-column": key }, ...cell(branch)),
      ),
      html("span", { class: "indent", style: `--level: ${branch.level + 1}` }),
      folds
        ? button("", () => toggle(branch), { class: "fold", "aria-hidden": "true" })
        : html("span", "fold"),
      html("span", "label", ...termLabel(profile, branch.term, pattern, branch.sharer)),
    );
  }

  const list = new VirtualList({
    label: "Retainers",
    role: "tree",
    row: (index) => row(rows[index]),
    select: (index, how) => moveBy({ row: rows[index].id }, how),
    open: (index) => toggle(rows[index]),
  });
  onKeys(list.element, {
    ArrowRight() {
      if (selected && isExpanded(selected))
        moveBy({ row: rows[rows.indexOf(selected) + 1].id }, "key");
      else if (selected) toggle(selected);
    },
    ArrowLeft() {
      if (selected && isExpanded(selected) && open.has(selected)) toggle(selected);
      else if (selected?.parent?.parent) moveBy({ row: selected.parent.id }, "key");
    },
  });
  const heading = html(
    "div",
    "heading row",
    ...columns.map(({ style, title, hint }) =>
      html("span", { class: `cell ${style}`, title: hint }, title),
    ),
    html("span", "cell label", "Held by"),
  );
  const box = searchBox("Filter by name", () => list.element.focus());
  const bar = html("div", "bar", html("span", "note", ...totals(heap)), box.element);
  return {
    element: html("div", "pane retainers", bar, html("div", "table", heading, list.element)),
    show({ place }) {
      selected = place.row > 0 ? branches[place.row] : undefined;
      for (let above = selected?.parent; above; above = above.parent) open.add(above);
      pattern = searchPattern(place.search);
      draw();
      const found = rows.filter(({ term }) => pattern?.test(term.label)).length;
      box.show(place.search, `${format.count(found)} found`);
    },
    reveal: () => list.reveal(),
  };
}

/**
 * @param {Profile} profile
 * @returns {View}
 */
export function typesView(profile) {
  const heap = /** @type {Heap} */ (profile.heap);
  /** @type {Table<TypeRow>} */
  const table = new Table(
    "Types",
    ({ id }, how) => moveBy({ row: id }, how),
    ({ term }) => term.position.source > 0 && go(toLine(term.position, -1)),
  );
  const box = searchBox("Filter by name", () => table.list.element.focus());
  const total = html("span", "note");
  fill(total, ...totals(heap));
  return {
    element: html("div", "pane", html("div", "bar", total, box.element), table.element),
    show({ place }) {
      const pattern = searchPattern(place.search);
      const rows = heap.types.filter(({ term }) => pattern?.test(term.label) ?? true);
      /** @type {import("viewer/table.js").TableColumn<TypeRow>} */
      const name = {
        key: "name",
        title: "Type",
        style: "label",
        value: ({ term }) => term.label,
        cell: ({ term }) => termLabel(profile, term, pattern),
      };
      box.show(place.search, `${format.count(rows.length)} found`);
      table.show([...figureColumns(heap, "Live"), name], rows, place.sort, heap.types[place.row]);
    },
    reveal: () => table.list.reveal(),
  };
}
