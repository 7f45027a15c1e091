// A clause's bytecode, or a unit's IR or machine code, as rows with their costs and jumps.

import { NO_INDEX, rowsOf } from "viewer/listings.js";
import { firstAtLeast } from "viewer/profile.js";

/** @import { Position } from "viewer/columns.js" */
/** @import { Clause, Unit } from "viewer/listings.js" */
/** @import { Cost, Sums } from "viewer/sums.js" */

/**
 * @typedef {object} Instruction
 * @property {string} address What a jump calls it, if anything.
 * @property {string} text
 * @property {Position} position
 * @property {string[]} jumps The addresses that it may go to.
 * @property {Cost} cost
 */

/**
 * An instruction, or the source line of those that follow.
 * @typedef {Instruction & {isSource: boolean, targets: number[]}} CodeRow
 */

const free = () => ({ value: 0, samples: 0 });

/**
 * The samples of native code count too, at the instructions that it was made from.
 * @param {Sums} sums
 * @param {Clause} clause
 * @returns {Instruction[]}
 */
export function bytecodeOf(sums, clause) {
  const { bytecode, contexts } = sums.profile;
  const costs = rowsOf(clause.lines).map(free);
  sums.eachContext((context, value) => {
    if (contexts.clause[context] !== clause.id) return;
    costs[contexts.instruction[context]].value += value;
    costs[contexts.instruction[context]].samples += sums.ticks[context];
  });
  return rowsOf(clause.lines).map((row, index) => ({
    address: `${bytecode.pc[row]}`,
    text: bytecode.text.at(row),
    position: bytecode.position.at(row),
    jumps: bytecode.text.at(row).match(/(?<=^jump.* -> )\d+$/) ?? [],
    cost: costs[index],
  }));
}

/** @param {number} offset */
function hexadecimal(offset) {
  return offset.toString(16).toUpperCase().padStart(4, "0");
}

/**
 * A call has the samples of the built-in or the collection that it led to.
 * @param {Sums} sums
 * @param {Unit} unit
 * @returns {Instruction[]}
 */
export function machineCodeOf(sums, unit) {
  const { machine, states } = sums.profile;
  const offsets = machine.offset.subarray(unit.machine.first, unit.machine.end);
  const costs = Array.from(offsets, free);
  sums.eachState((state, value, samples) => {
    if (states.unit[state] !== unit.number) return;
    const cost = costs[Math.max(0, firstAtLeast(offsets, states.offset[state] + 1) - 1)] ?? free();
    cost.value += value;
    cost.samples += samples;
  });
  return rowsOf(unit.machine).map((row, index) => ({
    address: hexadecimal(machine.offset[row]),
    text: machine.text.at(row),
    position: machine.position.at(row),
    jumps: machine.target[row] === NO_INDEX ? [] : [hexadecimal(machine.target[row])],
    cost: costs[index],
  }));
}

/**
 * Samples are of machine code. Those of each expression stand at its first operation.
 * @param {Sums} sums
 * @param {Unit} unit
 * @returns {Instruction[]}
 */
export function irOf(sums, unit) {
  const { ir } = sums.profile;
  const key = (/** @type {Position} */ { source, line, column }) => `${source} ${line} ${column}`;
  /** @type {Map<string, Cost>} */
  const costs = new Map();
  for (const { position, cost } of machineCodeOf(sums, unit)) {
    const { value, samples } = costs.get(key(position)) ?? free();
    costs.set(key(position), { value: value + cost.value, samples: samples + cost.samples });
  }
  return rowsOf(unit.ir).map((row) => {
    const [text, position] = [ir.text.at(row), ir.position.at(row)];
    const label = /^(b\d+):(.*)/s.exec(text);
    if (label)
      return { address: label[1], text: label[2].trim(), position, jumps: [], cost: free() };
    const cost = costs.get(key(position)) ?? free();
    costs.delete(key(position));
    const jumps = /-> (b\d+)(?: else (b\d+))?$/.exec(text)?.slice(1).filter(Boolean) ?? [];
    return { address: "", text: text.trim(), position, jumps, cost };
  });
}

/**
 * Puts the source line before each run of its instructions, and turns addresses into rows.
 * @param {Instruction[]} instructions
 * @returns {CodeRow[]}
 */
export function interleave(instructions) {
  /** @type {CodeRow[]} */
  const rows = [];
  let last = { source: 0, line: 0 };
  for (const instruction of instructions) {
    const { position } = instruction;
    if (position.source > 0 && (position.source !== last.source || position.line !== last.line)) {
      rows.push({
        address: "",
        text: "",
        position,
        jumps: [],
        cost: free(),
        isSource: true,
        targets: [],
      });
      last = position;
    }
    rows.push({ ...instruction, isSource: false, targets: [] });
  }
  const addresses = new Map(rows.map(({ address }, index) => [address, index]));
  for (const row of rows)
    row.targets = row.jumps.flatMap((address) => addresses.get(address) ?? []);
  return rows;
}
