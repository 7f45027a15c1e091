// A list of any length, of which only the rows in sight are in the document. Rows are equally
// high. The list takes the focus as a whole, and keys move its cursor.

import { fill, html, onKeys, scrollWindowTo } from "viewer/dom.js";

const ROW_HEIGHT = 22; // As --row in the style sheet.
const TALLEST = 8_000_000; // Browsers limit an element's height; past this, scrolling is scaled.

let listCount = 0;

/**
 * @typedef {object} ListOptions
 * @property {string} label
 * @property {"listbox" | "tree"} role
 * @property {(index: number) => HTMLElement} row
 * @property {(index: number, how: "key" | "click") => void} select Asks for the cursor to move.
 * @property {(index: number) => void} [open] For Enter, or a double click.
 */

export class VirtualList {
  count = 0;
  cursor = -1;
  #top = 0; // How much of the rows is above the view, in pixels.
  #scrolled = 0; // The scroll position that stands for that.
  #view = 0; // The height that was last drawn for.
  #revealing = -1; // A row to bring into view as soon as the list has a size.
  #id = `list-${listCount++}`;
  #rows = html("div", { class: "rows", role: "presentation" });
  #extent = html("div", { class: "extent", role: "presentation" }, this.#rows);

  /** @param {ListOptions} options */
  constructor(options) {
    this.options = options;
    const { role, label } = options;
    this.element = html("div", { class: "list", tabindex: 0, role, "aria-label": label });
    this.element.append(this.#extent);
    this.element.addEventListener("scroll", () => this.#followScroll());
    this.element.addEventListener("click", (event) => this.#click(event));
    new ResizeObserver(() => {
      if (this.element.clientHeight !== this.#view) this.#draw();
    }).observe(this.element);

    /** @param {number} index */
    const move = (index) => {
      if (this.count > 0) options.select(Math.max(0, Math.min(index, this.count - 1)), "key");
    };
    const page = () => Math.max(1, Math.floor(this.element.clientHeight / ROW_HEIGHT) - 1);
    onKeys(this.element, {
      ArrowDown: () => move(this.cursor + 1),
      ArrowUp: () => move(this.cursor - 1),
      PageDown: () => move(this.cursor + page()),
      PageUp: () => move(this.cursor - page()),
      Home: () => move(0),
      End: () => move(this.count - 1),
      Enter: () => this.cursor >= 0 && options.open?.(this.cursor),
    });
  }

  /**
   * Draws the rows again. A cursor that has moved is brought into view.
   * @param {number} count
   * @param {number} cursor Or -1.
   * @param {boolean} isNew Whether these are other rows than before.
   */
  show(count, cursor, isNew = false) {
    if (isNew) this.#top = 0;
    if (cursor !== this.cursor || isNew) this.#revealing = cursor;
    this.count = count;
    this.cursor = cursor;
    this.#extent.style.height = `${Math.min(count * ROW_HEIGHT, TALLEST)}px`;
    this.#draw();
  }

  /**
   * Has the next drawing start from the top, though the cursor be out of sight.
   * @param {number} cursor
   */
  rewind(cursor) {
    this.#top = 0;
    this.cursor = cursor;
  }

  /** Brings the cursor into view, in the list and in the window, wherever the reader has been. */
  reveal() {
    this.#revealing = this.cursor;
    this.#draw();
    const row = this.#rows.querySelector('[aria-selected="true"]') ?? this.element;
    scrollWindowTo(row.getBoundingClientRect());
  }

  /** @param {MouseEvent} event */
  #click(event) {
    const target = /** @type {Element} */ (event.target);
    const row = target.closest("[data-index]");
    if (!row || target.closest("a, button")) return;
    const index = Number(row.getAttribute("data-index"));
    if (event.detail === 2) this.options.open?.(index);
    else if (getSelection()?.isCollapsed !== false) this.options.select(index, "click");
  }

  /** Pixels of rows for each pixel of scrolling. */
  #scale() {
    const [whole, view] = [this.count * ROW_HEIGHT, this.element.clientHeight];
    return whole <= TALLEST ? 1 : (whole - view) / (TALLEST - view);
  }

  #followScroll() {
    if (this.element.scrollTop === this.#scrolled || this.element.clientHeight === 0) return;
    this.#top = this.element.scrollTop * this.#scale();
    this.#draw(false);
  }

  /**
   * A row just out of sight is scrolled to the edge, and one from afar to the upper third.
   * @param {number} index
   * @param {number} view
   */
  #revealRow(index, view) {
    const top = index * ROW_HEIGHT;
    const nearest = Math.min(top, Math.max(this.#top, top + ROW_HEIGHT - view));
    this.#top = Math.abs(nearest - this.#top) <= 2 * ROW_HEIGHT ? nearest : top - view / 3;
  }

  /** Scrolls sideways to what a search found in the cursor's row, or to the start of its text. */
  #revealText() {
    const row = this.#rows.querySelector('[aria-selected="true"]');
    const found = row?.querySelector("mark");
    const text = (found ?? row?.querySelector(".code"))?.getBoundingClientRect();
    if (!text) return;
    const { element } = this;
    const start = text.left - element.getBoundingClientRect().left;
    const end = start + Math.min(text.width, element.clientWidth / 3);
    if (start < 0 || end > element.clientWidth)
      element.scrollLeft += start - element.clientWidth / 2;
  }

  #draw(setsScroll = true) {
    const { element, count } = this;
    const view = (this.#view = element.clientHeight);
    if (view === 0) return;
    const isRevealing = this.#revealing >= 0;
    if (isRevealing) this.#revealRow(this.#revealing, view);
    this.#revealing = -1;
    this.#top = Math.max(0, Math.min(this.#top, count * ROW_HEIGHT - view));
    if (setsScroll) element.scrollTop = this.#top / this.#scale();
    this.#scrolled = element.scrollTop;

    const first = Math.floor(this.#top / ROW_HEIGHT);
    const end = Math.min(count, Math.ceil((this.#top + view) / ROW_HEIGHT));
    this.#rows.style.top = `${this.#scrolled + first * ROW_HEIGHT - this.#top}px`;
    element.removeAttribute("aria-activedescendant");
    fill(this.#rows, ...Array.from({ length: end - first }, (_, i) => this.#row(first + i)));
    if (isRevealing) this.#revealText();
  }

  /** @param {number} index */
  #row(index) {
    const row = this.options.row(index);
    row.classList.add("row");
    row.id = `${this.#id}-${index}`;
    row.dataset.index = `${index}`;
    row.role = this.options.role === "tree" ? "treeitem" : "option";
    row.ariaSelected = `${index === this.cursor}`;
    for (const control of row.querySelectorAll("a, button")) control.setAttribute("tabindex", "-1");
    if (index === this.cursor) this.element.setAttribute("aria-activedescendant", row.id);
    return row;
  }
}
