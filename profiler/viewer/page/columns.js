// Unpacks the columns that profiler/viewer/tables.c wrote into the page. Each is a data block
// named TABLE.COLUMN, which holds base 64 of zlib data.

/** @typedef {Uint8Array | Uint32Array | Float64Array} Numbers */

/** @typedef {{source: number, line: number, column: number}} Position Source 0 is none. */

/** A column of texts, as one string in which each ends with NUL. */
export class Texts {
  /** @param {ArrayBuffer} buffer */
  constructor(buffer) {
    this.all = new TextDecoder("utf-8", { ignoreBOM: true }).decode(buffer);
    /** Where each text starts, and where one more would. */
    this.starts = [0];
    for (let end = 0; (end = this.all.indexOf("\0", end) + 1) > 0;) this.starts.push(end);
    this.length = this.starts.length - 1;
  }

  /** @param {number} row */
  at(row) {
    return this.all.slice(this.starts[row], this.starts[row + 1] - 1);
  }

  list() {
    return Array.from({ length: this.length }, (_, row) => this.at(row));
  }
}

/** A column of positions, of three numbers each. */
export class Positions {
  /** @param {ArrayBuffer} buffer */
  constructor(buffer) {
    this.fields = new Uint32Array(buffer);
    this.length = this.fields.length / 3;
  }

  /**
   * @param {number} row
   * @returns {Position}
   */
  at(row) {
    const { fields } = this;
    return { source: fields[3 * row], line: fields[3 * row + 1], column: fields[3 * row + 2] };
  }

  /**
   * @param {number} row
   * @param {{source: number, line: number}} place
   */
  isOnLine(row, { source, line }) {
    return this.fields[3 * row + 1] === line && this.fields[3 * row] === source;
  }
}

/** @typedef {Numbers | Texts | Positions} Column */

/** @type {Record<string, new (buffer: ArrayBuffer) => Column>} */
const COLUMN_TYPES = {
  byte: Uint8Array,
  index: Uint32Array,
  quantity: Float64Array,
  position: Positions,
  text: Texts,
};

/** @param {string} base64 */
function inflate(base64) {
  const characters = atob(base64);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  const { readable, writable } = new DecompressionStream("deflate");
  const writer = writable.getWriter();
  // A failure of these two is the reader's as well, which reports it.
  Promise.allSettled([writer.write(bytes), writer.close()]);
  return new Response(readable).arrayBuffer();
}

/** The columns of one profile, by name. */
export class Columns {
  /** @param {Map<string, Column>} columns */
  constructor(columns) {
    this.columns = columns;
  }

  /** @param {string} name */
  has(name) {
    return this.columns.has(name);
  }

  /** @param {string} name */
  get(name) {
    const column = this.columns.get(name);
    if (!column) throw new Error(`the column ${name} is missing`);
    return column;
  }

  /** @param {string} name */
  numbers(name) {
    return /** @type {Numbers} */ (this.get(name));
  }

  /** @param {string} name */
  texts(name) {
    return /** @type {Texts} */ (this.get(name));
  }

  /** @param {string} name */
  positions(name) {
    return /** @type {Positions} */ (this.get(name));
  }
}

/**
 * Reads one profile's blocks in the document; null if it has none.
 * @param {"run" | "base"} profile
 */
export async function unpackColumns(profile) {
  const blocks = [...document.querySelectorAll(`script[data-profile="${profile}"]`)];
  /** @type {Map<string, Column>} */
  const columns = new Map();
  for (const block of blocks) {
    const Type = COLUMN_TYPES[block.getAttribute("data-type") ?? ""];
    const buffer = await inflate(block.textContent ?? "");
    columns.set(block.getAttribute("data-name") ?? "", new Type(buffer));
  }
  return blocks.length > 0 ? new Columns(columns) : null;
}
