// node time_page.mjs PAGE samples|events
//
// Opens a page and clicks through it. Prints, as JSON, the milliseconds from the request to the
// first frame that shows the summary, and from each click to the frame that shows its answer.
import { pathToFileURL } from "node:url";
import { launchChromium } from "../../tests/runner/chromium.js";

/** @param {string} title */
const tab = (title) => `nav a:text-is("${title}")`;

const RANGE = ".track";

/**
 * What to click, in order. The timeline is dragged over instead.
 * @type {Record<string, string[]>}
 */
const TOURS = {
  samples: [
    tab("Flame graph"),
    ".flames",
    "text=Inverted",
    tab("Procedures"),
    ".rows .row >> nth=3",
    "[data-key='sort name']",
    tab("Source"),
    ".hot a >> nth=1",
    "text=Bytecode",
    tab("Units"),
    ".rows .row:visible >> nth=3",
    tab("Summary"),
    RANGE,
    tab("Flame graph"),
    "a.key >> nth=0",
    ".chip >> nth=0",
  ],
  events: [
    tab("Trace"),
    ".rows .row >> nth=3",
    "button.fold >> nth=1",
    "text='Unfold all'",
    "button.fold >> nth=3",
    RANGE,
    "text='Fold all'",
    ".chip",
    tab("Summary"),
  ],
};

/** Runs in the page, and leaves promises of the times in `opening` and `answer`. */
function installTimer() {
  const timeAnswer = (/** @type {() => boolean} */ isAnswered) =>
    new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (!isAnswered()) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
      });
      observer.observe(document, { subtree: true, childList: true });
    });
  globalThis.opening = timeAnswer(() => document.querySelector(".sheet") !== null);
  addEventListener(
    "pointerup",
    ({ timeStamp }) => {
      globalThis.answer = timeAnswer(() => true).then((end) => end - timeStamp);
    },
    { capture: true },
  );
}

/**
 * @param {import("playwright-core").Page} page
 * @param {string} selector
 */
async function timeClick(page, selector) {
  const { x, y, width, height } = await page.locator(selector).boundingBox();
  await page.mouse.move(x + Math.min(width / 2, 100), y + Math.min(height / 2, 50));
  await page.mouse.down();
  if (selector === RANGE) await page.mouse.move(x + 0.9 * width, y);
  await page.mouse.up();
  return page.evaluate(() => globalThis.answer);
}

const [file, tour] = process.argv.slice(2);
const browser = await launchChromium({ webgl: false });
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
await page.addInitScript(installTimer);
await page.goto(pathToFileURL(file).href);
const opening = await page.evaluate(() => globalThis.opening);
const clicks = {};
for (const [step, selector] of TOURS[tour].entries())
  clicks[`${step} ${selector}`] = Math.round(await timeClick(page, selector));
console.log(JSON.stringify({ opening, clicks }));
await browser.close();
