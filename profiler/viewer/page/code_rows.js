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
 * @param {Cost} cost
 * @param {number} value
 * @param {number} samples
 */
function add(cost, value, samples) {
  cost.value += value;
  cost.samples += samples;
}

/**
 * The first of some instructions that was made from the expression at a position; or else from
 * its line.
 * @param {Instruction[]} instructions
 * @param {Position} position
 */
function firstFrom(instructions, { source, line, column }) {
  const ofLine = instructions.filter(
    ({ position }) => position.source === source && position.line === line,
  );
  return ofLine.find(({ position }) => position.column === column) ?? ofLine.at(0);
}

/**
 * The samples of native code count too, at the instructions that it was made from. A call of a
 * built-in has that built-in's cost, as its line does.
 * @param {Sums} sums
 * @param {Clause} clause
 * @returns {Instruction[]}
 */
export function bytecodeOf(sums, clause) {
  const { bytecode, contexts } = sums.profile;
  const costs = rowsOf(clause.lines).map(free);
  sums.eachContext((context, value) => {
    const payer = contexts.charged[context];
    if (contexts.clause[payer] !== clause.id) return;
    add(costs[contexts.instruction[payer]], value, sums.ticks[context]);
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
 * A call has the samples of the built-in or the collection that it led to. The code of a built-in
 * that is inlined has no position, so its samples tell which line it belongs to.
 * @param {Sums} sums
 * @param {Unit} unit
 * @returns {Instruction[]}
 */
export function machineCodeOf(sums, unit) {
  const { machine, states, locations } = sums.profile;
  const offsets = machine.offset.subarray(unit.machine.first, unit.machine.end);
  const instructions = rowsOf(unit.machine).map((row) => ({
    address: hexadecimal(machine.offset[row]),
    text: machine.text.at(row),
    position: machine.position.at(row),
    jumps: machine.target[row] === NO_INDEX ? [] : [hexadecimal(machine.target[row])],
    cost: free(),
  }));
  /** @type {Map<number, Cost>} What ran in other code, by the location here that called it. */
  const elsewhere = new Map();
  sums.eachState((state, value, samples) => {
    const payer = sums.payerOf(states.context[state]);
    const paysHere = locations.unit[payer] === unit.number;
    if (states.unit[state] === unit.number) {
      const next = firstAtLeast(offsets, states.offset[state] + 1);
      const running = instructions[Math.max(0, next - 1)];
      if (!running) return;
      add(running.cost, value, samples);
      if (paysHere && running.position.source === 0)
        running.position = locations.position.at(payer);
    } else if (paysHere) {
      const cost = elsewhere.get(payer) ?? free();
      add(cost, value, samples);
      elsewhere.set(payer, cost);
    }
  });
  const callsFirst = [...instructions.filter(({ text }) => /^call\b/.test(text)), ...instructions];
  for (const [payer, { value, samples }] of elsewhere) {
    const call = firstFrom(callsFirst, locations.position.at(payer));
    if (call) add(call.cost, value, samples);
  }
  return instructions;
}

/**
 * Samples are of machine code. Those of each expression stand at its first operation.
 * @param {Sums} sums
 * @param {Unit} unit
 * @returns {Instruction[]}
 */
export function irOf(sums, unit) {
  const { ir } = sums.profile;
  const instructions = rowsOf(unit.ir).map((row) => {
    const [text, position] = [ir.text.at(row), ir.position.at(row)];
    const label = /^(b\d+):(.*)/s.exec(text);
    if (label)
      return { address: label[1], text: label[2].trim(), position, jumps: [], cost: free() };
    const jumps = /-> (b\d+)(?: else (b\d+))?$/.exec(text)?.slice(1).filter(Boolean) ?? [];
    return { address: "", text: text.trim(), position, jumps, cost: free() };
  });
  const operations = instructions.filter(({ address }) => address === "");
  const unplaced = operations.find(({ position }) => position.source === 0);
  for (const { position, cost } of machineCodeOf(sums, unit)) {
    const operation = cost.value > 0 && (firstFrom(operations, position) ?? unplaced);
    if (operation) add(operation.cost, cost.value, cost.samples);
  }
  return instructions;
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
