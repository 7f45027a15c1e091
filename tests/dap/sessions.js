// The protocol's own test client debugs programs through `sonde dap`. The last test checks every
// message of the others against the specification.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { DebugClient } from "@vscode/debugadapter-testsupport";
import { departures } from "./specification.js";

const SONDE = process.env.SONDE;
const PATIENCE = 100000; // Milliseconds; only a failing test waits this long.
const [SHOP, WORKERS] = ["shop", "workers"].map((name) =>
  fileURLToPath(new URL(`programs/${name}.scm`, import.meta.url)));
const heard = [];

function lineOf(comment, path = SHOP) {
  return 1 + readFileSync(path, "utf8").split("\n").findIndex((x) => x.endsWith(`;${comment}`));
}

// It keeps its events, so that a test can ask for one after it has come.
class Client extends DebugClient {
  messages = [];
  taken = new Set();

  dispatch(text) {
    const message = JSON.parse(text);
    assert.equal(message.seq, this.messages.push(message));
    heard.push(message);
    super.dispatch(text);
  }

  async event(name) {
    for (;;) {
      const found = this.messages.find((each) => each.event === name && !this.taken.has(each));
      if (found) return this.taken.add(found) && found.body;
      await once(this, name);
    }
  }

  async body(command, parameters) {
    return (await this.send(command, parameters)).body;
  }

  output(category) {
    return this.messages.filter((each) => each.event === "output")
      .map(({ body }) => (body.category === category ? body.output : "")).join("");
  }

  async frames(threadId) {
    return (await this.body("stackTrace", { threadId })).stackFrames;
  }

  // Waits for a stop, and gives its first row.
  async stopped(reason) {
    const stopped = await this.event("stopped");
    assert.equal(stopped.reason, reason);
    return { ...stopped, ...(await this.frames(stopped.threadId))[0] };
  }

  async parts({ variablesReference }, page) {
    const { variables } = await this.body("variables", { variablesReference, ...page });
    return Object.fromEntries(variables.map((variable) => [variable.name, variable]));
  }

  async locals(frame) {
    return this.parts((await this.body("scopes", { frameId: frame.id })).scopes[0]);
  }
}

function session(name, run) {
  test(name, async () => {
    const client = new Client(SONDE, "dap", "sonde");
    client.defaultTimeout = PATIENCE;
    await client.start();
    try {
      await run(client);
    } finally {
      await client.stop();
    }
  });
}

session("the client's own sequence reaches a breakpoint", async (client) => {
  const place = { path: SHOP, line: lineOf("price") };
  await client.hitBreakpoint({ program: SHOP }, place, { ...place, column: 16 });
});

session("the three steps, frames and evaluation", async (client) => {
  await client.launch({ program: SHOP, stopOnEntry: true });
  await client.event("initialized");
  const named = await client.body("setFunctionBreakpoints", { breakpoints: [
    { name: "total", condition: "(pair? items)" }, { name: "" }] });
  assert.deepEqual(named.breakpoints.map((each) => each.reason), ["pending", "failed"]);
  await client.configurationDone();
  await client.stopped("entry");
  await client.continueRequest({ threadId: 1 });
  const first = await client.stopped("function breakpoint");
  assert.deepEqual([first.name, first.hitBreakpointIds], ["total", [named.breakpoints[0].id]]);
  assert.equal((await client.event("breakpoint")).breakpoint.verified, true);

  const places = [];
  for (const command of ["next", "next", "stepIn", "stepIn", "next", "stepOut", "next", "next"]) {
    await client.send(command, { threadId: 1 });
    const { name, line, column } = await client.stopped("step");
    places.push(`${name} ${line}:${column}`);
  }
  assert.deepEqual(places, ["total 17:31", "total 17:23", "charge 11:3", "cost 7:16", "cost 8:5",
    "total 18:17", "total 18:28", "total 18:11"]);

  await client.setBreakpointsRequest({ source: { path: SHOP }, breakpoints: [
    { line: lineOf("tax"), condition: "(> price 4)" },
    { line: lineOf("price"), logMessage: "costing {(item-name item)}" }] });
  await client.continueRequest({ threadId: 1 });
  await client.stopped("breakpoint");
  const frames = await client.frames(1);
  assert.deepEqual(frames.map((frame) => frame.presentationHint),
    [undefined, "subtle", undefined, undefined, undefined]);
  const sum = await client.body("evaluate", { expression: "(list sum)", frameId: frames[2].id });
  assert.equal((await client.parts(sum))["[0]"].value, "14");
  const { big, table, next } = await client.locals(frames[3]);
  assert.equal((await client.parts(big, { start: 765432, count: 2 }))["[765433]"].value, "x");
  assert.equal(Object.keys(await client.parts(big)).length, 100);
  assert.equal((await client.parts(table)).one.value, "1");
  assert.equal((await client.parts(next)).count.value, "7");
  await assert.rejects(client.evaluateRequest({ expression: "(car 1)" }), /expected a pair/);
  await assert.rejects(client.send("stepBack", { threadId: 1 }), /unknown request/);
  await client.send("cancel", { requestId: 1 });

  await client.continueRequest({ threadId: 1 });
  assert.equal((await client.event("exited")).exitCode, 0);
  await client.event("terminated");
  assert.equal(client.output("stdout"), "24\n");
  assert.equal(client.output("console"), "costing jam\ncosting oil\n");
});

session("threads, a pause and an error", async (client) => {
  await client.launch({ program: WORKERS });
  await client.setBreakpointsRequest({ source: { path: WORKERS },
    breakpoints: [{ line: lineOf("work", WORKERS) }] });
  await client.configurationDone();
  const { threadId } = await client.stopped("breakpoint");
  const { threads } = await client.body("threads");
  assert.deepEqual(threads.map((thread) => thread.id), [1, threadId]);
  assert.match(threads[1].name, /^work/);
  const main = (await client.frames(1)).find((frame) => frame.name === "main");
  assert.equal((await client.locals(main)).job.value, "sweeping");
  assert.equal((await client.body("evaluate", { expression: "job", frameId: main.id })).result,
    "sweeping");
  await assert.rejects(client.nextRequest({ threadId: 1 }), /thread 2/);

  await client.setBreakpointsRequest({ source: { path: WORKERS } });
  await client.continueRequest({ threadId });
  await client.pauseRequest({ threadId });
  await client.stopped("pause");
  await client.setExceptionBreakpointsRequest({ filters: ["uncaught"] });
  await client.evaluateRequest({ expression: "(set! done? #t)" });
  await client.continueRequest({ threadId });
  assert.equal((await client.stopped("exception")).line, lineOf("fail", WORKERS));
  assert.deepEqual(await client.body("exceptionInfo", { threadId: 1 }),
    { exceptionId: "error", description: "too much sweeping", breakMode: "unhandled" });
  assert.deepEqual(client.messages.filter(({ event }) => event === "thread")
    .map(({ body }) => `${body.threadId} ${body.reason}`), ["1 started", "2 started", "2 exited"]);
  await client.terminateRequest();
  await client.event("terminated");
});

session("attaching", async (client) => {
  const program = spawn(SONDE, ["-c",
    "(define (main k) (display 1) (flush-output-port) (read) k) (call/cc main)"]);
  try {
    await once(program.stdout, "data");
    await client.initializeRequest();
    await client.attachRequest({ pid: program.pid, stopOnEntry: true });
    assert.equal((await client.event("process")).startMethod, "attach");
    await client.configurationDoneRequest();
    const { source } = await client.stopped("entry");
    assert.match((await client.body("source", { source, ...source })).content, /define/);
    const frame = (await client.frames(1)).find(({ name }) => name === "main");
    await assert.rejects(client.evaluateRequest({ expression: "(k 0)", frameId: frame.id }));
    await client.event("continued");
    await client.event("terminated");
  } finally {
    program.kill();
  }
});

test("every message is as the specification has it", () => {
  const kinds = new Set(heard.map((message) => message.event ?? message.command));
  assert.equal([...kinds].sort().join(" "), "attach breakpoint cancel configurationDone continue " +
    "continued disconnect evaluate exceptionInfo exited initialize initialized launch next " +
    "output pause process scopes setBreakpoints setExceptionBreakpoints setFunctionBreakpoints " +
    "source stackTrace stepBack stepIn stepOut stopped terminate terminated thread threads " +
    "variables");
  const stopped = { seq: 1, type: "event", event: "stopped" };
  const wrong = [{ ...stopped, body: {} }, { ...stopped, body: { reason: "step", thread: 1 } }];
  const faults = departures([...heard, ...wrong]);
  assert.equal(faults.length, wrong.length, faults.join("\n"));
  assert.match(faults.join("\n"), /'reason' is missing.*\n.*"thread"/);
});
