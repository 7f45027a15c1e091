// Source text as lines of tokens, for colouring. It tells only comments, strings and the common
// special forms from the rest; a string or a block comment may span lines.

/** @import { Profile } from "viewer/profile.js" */

/** @typedef {{text: string, tokens: {start: number, end: number, kind: string}[]}} SourceLine */

const KEYWORDS = [
  "define[^\\s()]*",
  "lambda",
  "case-lambda",
  "let(?:rec)?\\*?(?:-values|-syntax)?",
  "if",
  "cond",
  "case",
  "else",
  "when",
  "unless",
  "do",
  "and",
  "or",
  "begin",
  "set!",
  "guard",
  "parameterize",
  "import",
  "syntax-rules",
];

const TOKEN = new RegExp(
  [
    /(?<literal>#\\.|"(?:[^"\\]+|\\[^])*"?)/.source,
    /(?<comment>;.*|#\|[^]*?(?:\|#|$))/.source,
    `(?<=[([])(?<keyword>${KEYWORDS.join("|")})(?=\\s)`,
  ].join("|"),
  "g",
);

const LONGEST_LINE = 2000; // In characters; the rest is cut.

/** @type {Map<number, SourceLine[]>} */
const known = new Map();

/** @param {string} text */
function split(text) {
  /** @type {SourceLine[]} */
  const lines = text
    .replace(/\n$/, "")
    .split("\n")
    .map((line) => ({ text: line, tokens: [] }));
  let [row, rowStart] = [0, 0];
  for (const { 0: token, index, groups = {} } of text.matchAll(TOKEN)) {
    const kind = Object.keys(groups).find((name) => groups[name]) ?? "";
    const end = index + token.length;
    for (; row < lines.length; rowStart += lines[row++].text.length + 1) {
      const rowEnd = rowStart + lines[row].text.length;
      if (index < rowEnd)
        lines[row].tokens.push({ start: Math.max(0, index - rowStart), end: end - rowStart, kind });
      if (end <= rowEnd) break;
    }
  }
  return lines;
}

/**
 * @param {Profile} profile
 * @param {number} source From 1.
 */
export function linesOf(profile, source) {
  const lines = known.get(source) ?? split(profile.sources.text.at(source - 1));
  known.set(source, lines);
  return lines;
}

/**
 * Without its indentation; empty if the profile does not have it.
 * @param {Profile} profile
 * @param {{source: number, line: number}} position
 */
export function textAt(profile, { source, line }) {
  const text = source === 0 ? "" : (linesOf(profile, source)[line - 1]?.text ?? "");
  return text.trimStart().slice(0, LONGEST_LINE);
}

/**
 * The innermost procedure that a line is indented within, or starts. It serves for lines of which
 * the recording has no code, as in a trace.
 * @param {Profile} profile
 * @param {{source: number, line: number}} position
 */
export function procedureAround(profile, { source, line }) {
  const lines = linesOf(profile, source);
  const inFile = profile.procedures.filter(({ position }) => position.source === source);
  const starts = new Map(inFile.map((procedure) => [procedure.position.line, procedure]));
  let least = Infinity; // The least indentation of the lines that have been passed, going up.
  for (let row = line; row > 0 && least > 0; row--) {
    const procedure = starts.get(row);
    if (procedure && procedure.position.column <= least) return procedure;
    const indentation = lines[row - 1]?.text.search(/\S/);
    if (indentation >= 0) least = Math.min(least, indentation);
  }
  return undefined;
}

/**
 * The whole line in pieces; those between the tokens have no kind.
 * @param {SourceLine} line
 */
export function piecesOf({ text: whole, tokens }) {
  const text = whole.length > LONGEST_LINE ? `${whole.slice(0, LONGEST_LINE)}…` : whole;
  const pieces = [];
  let done = 0;
  for (const { start, end, kind } of tokens) {
    if (start >= text.length) break;
    pieces.push(
      { text: text.slice(done, start), kind: "" },
      { text: text.slice(start, end), kind },
    );
    done = end;
  }
  return [...pieces, { text: text.slice(done), kind: "" }];
}
