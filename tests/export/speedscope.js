// Opens each file in speedscope's page, and prints as JSON what the page made of it: the profiles
// that it saves again, as trees of spans, and the text of its table of procedures.
import { readFileSync, writeFileSync } from "node:fs";
import { launchChromium } from "../runner/chromium.js";

const PAGE = import.meta.resolve("speedscope/dist/release/index.html");

function spansOf(profile, frames) {
  const open = [{ children: [] }];
  for (const { type, frame, at } of profile.events) {
    if (type === "O") {
      const span = { ...frames[frame], start: at, children: [] };
      open.at(-1).children.push(span);
      open.push(span);
    } else {
      const span = open.pop();
      span.amount = at - span.start;
    }
  }
  return open[0].children;
}

async function read(page, path) {
  const loader = `${path}.js`;
  const data = readFileSync(path).toString("base64");
  writeFileSync(loader, `speedscope.loadFileFromBase64("profile", "${data}");`);
  await page.goto("about:blank");
  await page.goto(`${PAGE}#localProfilePath=${encodeURIComponent(loader)}&view=sandwich`);
  await page.waitForSelector("td[title]");
  const table = await page.locator("td[title]").allTextContents();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.keyboard.press("Control+s"),
  ]);
  const saved = JSON.parse(readFileSync(await download.path(), "utf8"));
  const profiles = saved.profiles.map((profile) => ({
    name: profile.name,
    unit: profile.unit,
    spans: spansOf(profile, saved.shared.frames),
  }));
  return { table, profiles };
}

const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 800, height: 1000 } });
  page.setDefaultTimeout(90000);
  page.on("pageerror", (error) => console.error(error));
  page.on("console", (message) => {
    if (message.type() === "error") console.error(message.text());
  });
  const results = [];
  for (const path of process.argv.slice(2)) results.push(await read(page, path));
  console.log(JSON.stringify(results));
} finally {
  await browser.close();
}
