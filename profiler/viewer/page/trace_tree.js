// A call trace as a tree that folds. An event is a row, but for a return, which joins the row of
// its call. The tail calls that take a call's place stand side by side within it, so that a loop
// folds into its first call. Everything is a column with a place for each event, and nothing
// recurses.

import { Texts } from "viewer/columns.js";
import { NO_INDEX } from "viewer/listings.js";
import { searchPattern } from "viewer/widgets.js";

/** @import { Profile } from "viewer/profile.js" */

export const NONE = -1;

const FIRST_ROWS = 200; // At first, as many levels are open as have about this many rows.

/**
 * The events of one thread, and in `ids` the index that each has among all.
 * @param {Profile} profile
 * @param {number} thread
 */
function eventsOf({ events, threads }, thread) {
  const all = new Uint32Array(events.time.length).map((_, event) => event);
  if (threads.length === 1) return { ...events, ids: all };
  const ids = all.filter((event) => events.thread[event] === thread);
  /** @param {ArrayLike<number>} column */
  const own = (column) => Float64Array.from(ids, (event) => column[event]);
  const texts = Array.from(ids, (event) => `${events.text.at(event)}\0`).join("");
  const { time, kind, depth, procedure } = events;
  return {
    time: own(time),
    kind: own(kind),
    depth: own(depth),
    procedure: own(procedure),
    text: new Texts(new TextEncoder().encode(texts).buffer),
    ids,
  };
}

/** The calls of one thread. Its events are numbered from 0. */
export class TraceTree {
  /**
   * @param {Profile} profile
   * @param {number} thread
   */
  constructor(profile, thread) {
    const { eventKinds } = profile;
    const events = eventsOf(profile, thread);
    this.thread = thread;
    const count = events.time.length;
    this.events = events;
    this.kinds = eventKinds;
    /** The call that each event is within; for a return, the first in the frame that it ends. */
    this.parent = new Int32Array(count);
    /** The first event after all that each one holds. */
    this.end = new Uint32Array(count);
    /** Whether each event is a return that has joined its call. It is the last that that holds. */
    this.joined = new Uint8Array(count);
    this.level = new Uint32Array(count);
    this.isOpen = new Uint8Array(count);
    this.#nest();
    this.#openFirstLevels();
  }

  // By the rule of profiler/model/timeline.h.
  #nest() {
    const {
      events: { kind, depth },
      kinds,
      parent,
      end,
      joined,
      level,
    } = this;
    const calls = kinds.map((name) => name === "call" || name === "tail-call");
    const closes = kinds.map((name) => name !== "limit");
    const returning = kinds.indexOf("return");
    const tailCalling = kinds.indexOf("tail-call");
    let open = NONE;
    for (let event = 0; event < end.length; event++) {
      for (
        ;
        closes[kind[event]] && open !== NONE && depth[open] >= depth[event];
        open = parent[open]
      ) {
        const isSameFrame = depth[open] === depth[event];
        const isFirstInFrame = parent[open] === NONE || depth[parent[open]] < depth[open];
        if (kind[event] === tailCalling && isSameFrame && isFirstInFrame) break;
        joined[event] = Number(kind[event] === returning && isSameFrame);
        end[open] = event + joined[event];
        parent[event] = open;
      }
      if (!joined[event]) parent[event] = open;
      level[event] = open === NONE ? 0 : level[open] + 1;
      end[event] = event + 1;
      if (calls[kind[event]]) open = event;
    }
    for (; open !== NONE; open = parent[open]) end[open] = end.length;
  }

  #openFirstLevels() {
    const { level, joined, isOpen } = this;
    const counts = new Uint32Array(FIRST_ROWS + 1);
    for (let event = 0; event < level.length; event++)
      if (!joined[event] && level[event] <= FIRST_ROWS) counts[level[event]]++;
    let levels = 0;
    for (let rows = counts[0]; rows + counts[levels + 1] <= FIRST_ROWS;) rows += counts[++levels];
    for (let event = 0; event < level.length; event++)
      isOpen[event] = Number(level[event] < levels);
  }

  /** @param {number} event */
  kindOf(event) {
    return this.kinds[this.events.kind[event]];
  }

  /**
   * The return that ends a frame belongs to the first call in that frame, and to the last.
   * @param {number} call
   */
  returnOf(call) {
    const last = this.end[call] - 1;
    const { depth } = this.events;
    return this.joined[last] && depth[last] === depth[call] ? last : NONE;
  }

  /**
   * A call's return, or the tail call that took its place; NONE if a jump or the run's end left it.
   * @param {number} call
   */
  endOf(call) {
    const [returned, next] = [this.returnOf(call), this.end[call]];
    if (returned !== NONE || !this.kindOf(call).endsWith("call")) return returned;
    const { depth } = this.events;
    return this.kindOf(next) === "tail-call" && depth[next] === depth[call] ? next : NONE;
  }

  /** @param {number} event */
  hasChildren(event) {
    return this.end[event] - event > (this.returnOf(event) === NONE ? 1 : 2);
  }

  /** @param {number} event */
  rowOf(event) {
    return this.joined[event] ? this.parent[event] : event;
  }

  /**
   * The procedure that an event calls, or else that of the call which it is within; or NONE.
   * @param {number} event
   */
  procedureOf(event) {
    const { procedure } = this.events;
    if (procedure[event] !== NO_INDEX) return procedure[event];
    return this.parent[event] === NONE ? NONE : procedure[this.parent[event]];
  }

  /**
   * The first call of a procedure among some events; or NONE.
   * @param {number} procedure
   * @param {{first: number, end: number}} span
   */
  firstCall(procedure, { first, end }) {
    const event = this.events.procedure.subarray(0, end).indexOf(procedure, first);
    return event < 0 ? NONE : this.rowOf(event);
  }

  /**
   * Opens the calls that an event is within, and says whether any was closed.
   * @param {number} event
   */
  reveal(event) {
    let opened = false;
    for (let call = this.parent[event]; call !== NONE; call = this.parent[call]) {
      opened ||= !this.isOpen[call];
      this.isOpen[call] = 1;
    }
    return opened;
  }

  /**
   * The events that are rows now, of those that were under way in a range of time.
   * @param {{from: number, to: number}} range
   */
  visible({ from, to }) {
    const {
      events: { time },
      end,
      joined,
      isOpen,
    } = this;
    const rows = new Uint32Array(end.length);
    let count = 0;
    for (let event = 0; event < end.length && time[event] < to;) {
      const isShown = !joined[event] && time[end[event] - 1] >= from;
      if (isShown) rows[count++] = event;
      event = isShown && isOpen[event] ? event + 1 : end[event];
    }
    return rows.subarray(0, count);
  }

  /**
   * The rows, folded or not, whose call or value holds `text`, in a range of time.
   * @param {string} text
   * @param {{first: number, end: number}} span Of events.
   */
  find(text, span) {
    const { all, starts } = this.events.text;
    const pattern = searchPattern(text.replaceAll("\0", "\uFFFD"), "gi");
    const isFound = new Uint8Array(pattern ? this.end.length : 0);
    for (let event = span.first; pattern && event < span.end; event++) {
      pattern.lastIndex = starts[event];
      if (!pattern.test(all)) break;
      while (starts[event + 1] < pattern.lastIndex) event++;
      if (event < span.end) isFound[this.rowOf(event)] = 1;
    }
    const rows = new Uint32Array(isFound.length);
    let count = 0;
    for (let event = 0; event < isFound.length; event++) if (isFound[event]) rows[count++] = event;
    return rows.subarray(0, count);
  }
}
