// Checks messages against the protocol's specification, as the types of @vscode/debugprotocol give
// it: each becomes a constant of its type, and TypeScript's compiler is the judge. That rejects a
// member that is missing, unknown or of the wrong type.
import { fileURLToPath } from "node:url";
import ts from "typescript";

const FILE = fileURLToPath(new URL("messages.ts", import.meta.url)); // It is never written.
const OPTIONS = {
  strict: true, noEmit: true, skipLibCheck: true, types: [], lib: ["lib.es5.d.ts"],
  module: ts.ModuleKind.Node16,
};

function typeOf(message) {
  const capitalised = (word) => word[0].toUpperCase() + word.slice(1);
  if (message.type === "event") return `${capitalised(message.event)}Event`;
  return message.success ? `${capitalised(message.command)}Response` : "ErrorResponse";
}

// Gives a line for each fault.
export function departures(messages) {
  const lines = messages.map((message, index) =>
    `export const m${index}: DebugProtocol.${typeOf(message)} = ${JSON.stringify(message)};`);
  const text = [...lines, 'import type { DebugProtocol } from "@vscode/debugprotocol";'].join("\n");
  const host = ts.createCompilerHost(OPTIONS);
  const readFile = host.readFile;
  host.readFile = (name) => (name === FILE ? text : readFile(name));
  return ts.getPreEmitDiagnostics(ts.createProgram([FILE], OPTIONS, host)).map((fault) => {
    const line = fault.file?.getLineAndCharacterOfPosition(fault.start).line;
    return `${ts.flattenDiagnosticMessageText(fault.messageText, " ")} in ${lines[line]}`;
  });
}
