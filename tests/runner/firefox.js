// Starts the Firefox ESR that is on the PATH, headless, for tests of pages in local files.
// Playwright's channel moz-firefox drives an ordinary Firefox, over WebDriver BiDi.
import { execFileSync } from "node:child_process";
import { firefox } from "playwright-core";

/** The caller closes it. */
export function launchFirefox() {
  const path = execFileSync("sh", ["-c", "command -v firefox-esr"], { encoding: "utf8" });
  return firefox.launch({
    channel: "moz-firefox",
    executablePath: path.trim(),
    firefoxUserPrefs: {
      // With no names to look up and no proxy, its background services can reach nothing.
      "network.dns.disabled": true,
      "network.proxy.type": 0,
      "network.trr.mode": 5,
      "network.captive-portal-service.enabled": false,
      "dom.push.connection.enabled": false,
      // These processes take time to start, and one local page needs none of them.
      "dom.ipc.processPrelaunch.enabled": false,
      "fission.autostart": false,
    },
  });
}
