// What a reader should notice, in plain sentences with links. Each finder looks for one kind of
// thing, and says nothing unless it matters.

import { html } from "viewer/dom.js";
import * as format from "viewer/format.js";
import { deoptimisations } from "viewer/listings.js";
import { rowsDuring } from "viewer/profile.js";
import { Sums, ranked } from "viewer/sums.js";
import { lineLink, link, procedureLink, selecting } from "viewer/widgets.js";

/** @import { Child } from "viewer/dom.js" */
/** @import { JitEvent } from "viewer/listings.js" */
/** @import { Procedure } from "viewer/profile.js" */
/** @import { Scene } from "viewer/scene.js" */

/** @typedef {{ink: string, sentence: Child[]}} Finding */

const NOTABLE_SHARE = 0.1;
const FEW_SAMPLES = 100; // With fewer, a share may be 10 points out.
const MOST_OF_A_KIND = 3;

/** @type {Record<string, string>} */
const WORK_PHRASES = {
  gc: "GC",
  interpreter: "interpreted",
  "built-in": "in built-ins",
  foreign: "in foreign code",
  compiling: "compiling",
  system: "in the kernel",
};

/**
 * Shows what is between backquotes as code.
 * @param {string} text
 */
function quoting(text) {
  return text.split("`").map((part, i) => (i % 2 === 1 ? html("code", "", part) : part));
}

/** @param {Procedure} procedure */
function sourceLink(procedure) {
  const hasSource = procedure.position.source > 0;
  return hasSource ? procedureLink(procedure, "source") : html("code", "", procedure.name);
}

/** @param {Scene} scene */
function costliest({ profile, sums }) {
  const ids = ranked(sums.self).filter((id) => profile.procedures[id].kind !== "runtime");
  return ids.slice(0, 1).map((id) => {
    const line = sums.lines.find(({ procedure }) => procedure === id);
    const [verb, whole] = sums.isTime ? ["takes", "time"] : ["allocates", "bytes"];
    return {
      ink: "accent",
      sentence: [
        procedureLink(profile.procedures[id], "flame"),
        ` ${verb} ${sums.percent(sums.self[id], 0)} of the ${whole} itself`,
        ...(line ? ["; its costliest line is ", lineLink(profile, line)] : []),
        ".",
      ],
    };
  });
}

/** @param {Scene} scene */
function activities({ profile, sums }) {
  if (sums.filter.work >= 0) return [];
  const notable = ranked(sums.byWork).filter(
    (work) =>
      sums.byWork[work] >= NOTABLE_SHARE * sums.total && profile.works[work] in WORK_PHRASES,
  );
  return notable.map((work) => {
    const name = profile.works[work];
    const isWaiting = name === "system" && profile.run.mode === "wall";
    const { lines, total } = new Sums(profile, { ...sums.filter, work });
    const source = (/** @type {typeof lines[0]} */ line) => [
      line.value > total / 2
        ? ", mostly from "
        : `; the largest part, ${format.percent(line.value, total, 0)}, is from `,
      procedureLink(profile.procedures[line.procedure]),
      " at ",
      lineLink(profile, line),
    ];
    return {
      ink: name,
      sentence: [
        link(
          { view: "flame", work },
          "",
          `${sums.percent(total, 0)} is ${isWaiting ? "waiting" : WORK_PHRASES[name]}`,
        ),
        ...(lines[0]?.value >= NOTABLE_SHARE * total ? source(lines[0]) : []),
        ".",
      ],
    };
  });
}

/**
 * The JIT's events of one kind in the range of time, by procedure.
 * @param {Scene} scene
 * @param {string} kind
 */
function logByProcedure({ profile, sums: { filter } }, kind) {
  /** @type {Map<number, JitEvent[]>} */
  const groups = new Map();
  for (const event of profile.log) {
    const isBefore = event.time === 0 && kind !== "refused"; // A refusal lasts.
    if (event.kind !== kind || isBefore || event.time < filter.from || event.time >= filter.to)
      continue;
    const group = groups.get(event.procedure.id) ?? [];
    groups.set(event.procedure.id, group);
    group.push(event);
  }
  return [...groups.values()];
}

/** @param {Scene} scene */
function deoptimised(scene) {
  const cost = (/** @type {JitEvent[]} */ log) => scene.sums.self[log[0].procedure.id];
  const logs = logByProcedure(scene, "deoptimised");
  logs.sort((a, b) => deoptimisations(b) - deoptimisations(a) || cost(b) - cost(a));
  return logs.slice(0, MOST_OF_A_KIND).map((log) => {
    const { procedure, unit, reason } = log.reduce((a, b) => (b.count > a.count ? b : a));
    const count = deoptimisations(log);
    return {
      ink: "compiling",
      sentence: [
        sourceLink(procedure),
        " ",
        link(
          { ...selecting(procedure.id), view: "units", unit },
          "",
          `deoptimised ${count === 1 ? "once" : format.counted(count, "time")}`,
        ),
        ": ",
        ...quoting(reason),
        ".",
      ],
    };
  });
}

/** @param {Scene} scene */
function refused(scene) {
  const events = logByProcedure(scene, "refused").map((log) => log[0]);
  events.sort((a, b) => scene.sums.self[b.procedure.id] - scene.sums.self[a.procedure.id]);
  return events.slice(0, MOST_OF_A_KIND).map(({ procedure, reason }) => ({
    ink: "interpreter",
    sentence: [sourceLink(procedure), " was not compiled: ", ...quoting(reason), "."],
  }));
}

/** @param {Scene} scene */
function changes({ profile, sums, comparison }) {
  if (!comparison) return [];
  const sizes = sums.self.map((after, id) => Math.abs(after - comparison.self[id]));
  const found = ranked(sizes).flatMap((id) => {
    const [before, after] = [comparison.self[id], sums.self[id]];
    const ink = comparison.judgeProcedure(id, "self");
    const amounts = `: ${sums.format(before)} in the base, and ${sums.format(after)} now.`;
    const sentence = [procedureLink(profile.procedures[id], "flame"), ` costs ${ink}${amounts}`];
    return ink === "more" || ink === "less" ? { ink, sentence } : [];
  });
  const same = "No procedure's cost and share both changed by more than sampling error.";
  return found.length > 0
    ? found.slice(0, 2 * MOST_OF_A_KIND)
    : [{ ink: "noise", sentence: [same] }];
}

/** @param {Scene} scene */
function jumpsInTrace({ profile: { events, eventKinds }, sums }) {
  const { first, end } = rowsDuring(events, sums.filter);
  return ["raise", "escape", "limit"].flatMap((name) => {
    const event = events.kind.subarray(0, end).indexOf(eventKinds.indexOf(name), first);
    if (event < 0) return [];
    const opening = name === "limit" ? "The trace is not whole: " : `The first ${name}: `;
    const text = events.text.at(event).replace(/^;; /, "");
    return { ink: "gc", sentence: [opening, link({ view: "trace", event }, "name", text)] };
  });
}

/** @param {Scene} scene */
function caveats({ profile: { run }, sums }) {
  const isFew = run.mode !== "trace" && sums.samples < FEW_SAMPLES;
  return [
    isFew && sums.samples === 0 && "No sample passes the filters.",
    isFew &&
      sums.samples > 0 &&
      `With only ${format.counted(sums.samples, "sample")}, a share ` +
        `may be ${sums.margin.toFixed(0)} points out. A longer run or a higher rate would help.`,
    run.lostSamples > 0 &&
      `${format.counted(run.lostSamples, "sample")} found no room for a stack; ` +
        "their time stands under <lost>.",
    run.truncated &&
      "There were too many different stacks: later ones stand under <truncated>, " +
        "so cumulative times are too low.",
  ].flatMap((text) => (text ? { ink: "system", sentence: [text] } : []));
}

/** @type {((scene: Scene) => Finding[])[]} */
const FINDERS = [changes, costliest, activities, jumpsInTrace, deoptimised, refused, caveats];

/** @param {Scene} scene */
export function findings(scene) {
  return FINDERS.flatMap((finder) => finder(scene));
}
