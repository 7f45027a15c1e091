// Reads a Chrome trace with the engine of DevTools, and prints each thread's tree of spans as JSON.
import { readFileSync } from "node:fs";
import "@paulirish/trace_engine/analyze-trace.mjs"; // For what Node lacks of a browser.
import { TraceModel } from "@paulirish/trace_engine/models/trace/trace.js";

function spanOf({ entry, children }) {
  return {
    name: entry.name,
    isInstant: entry.ph === "I",
    amount: Math.round(1000 * (entry.dur ?? 0)),
    args: entry.args,
    children: children.map(spanOf),
  };
}

const model = TraceModel.Model.createWithAllHandlers();
await model.parse(JSON.parse(readFileSync(process.argv[2], "utf8")).traceEvents);
const tracks = {};
for (const { threads } of model.parsedTrace().data.Renderer.processes.values()) {
  for (const { name, tree } of threads.values()) tracks[name] = [...tree.roots].map(spanOf);
}
console.log(JSON.stringify(tracks));
