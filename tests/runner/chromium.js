// Starts the Chromium that is on the PATH, headless, for tests of pages in local files.
import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

/** The caller closes it. Without WebGL it draws a page at a fraction of the cost. */
export function launchChromium({ webgl = true } = {}) {
  return chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: [
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-quic",
      "--disable-sync",
      "--no-first-run",
      // WebGL with no graphics card, which speedscope draws with.
      ...(webgl ? ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"] : ["--disable-gpu"]),
    ],
  });
}
