// The page's frame: it unpacks the profile, and shows the view that the place names.

import { unpackColumns } from "viewer/columns.js";
import { adoptBase } from "viewer/comparison.js";
import { fill, html } from "viewer/dom.js";
import { flameView } from "viewer/flame_view.js";
import { retainersView, typesView } from "viewer/heap_views.js";
import { followPlace, go, here, href } from "viewer/place.js";
import { proceduresView } from "viewer/procedures_view.js";
import { readProfile } from "viewer/profile.js";
import { hasCosts, sceneMaker, whyNothingPasses } from "viewer/scene.js";
import { sourceView } from "viewer/source_view.js";
import { isEmpty, summaryView } from "viewer/summary_view.js";
import { themeButton } from "viewer/theme.js";
import { timelineView } from "viewer/timeline.js";
import { traceView } from "viewer/trace_view.js";
import { unitsView } from "viewer/units_view.js";

/** @import { Base } from "viewer/comparison.js" */
/** @import { Profile } from "viewer/profile.js" */
/** @import { View } from "viewer/scene.js" */

/**
 * The views, in the order of their tabs. A profile has those that `suits` accepts.
 * @type {{key: string, title: string, make(p: Profile): View, suits(p: Profile): boolean}[]}
 */
const VIEWS = [
  { key: "summary", title: "Summary", make: summaryView, suits: (p) => !p.heap },
  {
    key: "retainers",
    title: "Retainers",
    make: retainersView,
    suits: (p) => (p.heap?.branches.length ?? 0) > 1,
  },
  { key: "types", title: "Types", make: typesView, suits: (p) => p.heap !== null },
  { key: "flame", title: "Flame graph", make: flameView, suits: hasCosts },
  {
    key: "procedures",
    title: "Procedures",
    make: proceduresView,
    suits: (p) => hasCosts(p) || p.run.counted,
  },
  { key: "trace", title: "Trace", make: traceView, suits: (p) => p.events.time.length > 0 },
  { key: "source", title: "Source", make: sourceView, suits: (p) => p.sources.name.length > 0 },
  { key: "units", title: "Units", make: unitsView, suits: (p) => p.units.size > 0 },
];

const SITES_NOTE = "This view shows where the live data was allocated, as far as that was sampled.";

/**
 * @param {typeof VIEWS} tabs
 * @param {string} current
 */
function tabLinks(tabs, current) {
  return tabs.map(({ key, title }, index) => {
    const aria = { "aria-current": key === current && "page", "aria-keyshortcuts": index + 1 };
    return html("a", { href: href({ view: key }), ...aria }, title);
  });
}

/**
 * @param {Profile} profile
 * @param {Base | null} base
 */
function caption({ run }, base) {
  const started = new Date(run.startedAt / 1e6);
  const date = started.toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  return html(
    "span",
    "caption",
    html("span", { class: "name", title: run.title }, run.title),
    html("span", "place", date),
    base && html("span", { class: "place", title: base.profile.run.title }, "compared with a base"),
  );
}

/**
 * @param {Profile} profile
 * @param {Base | null} base
 */
function notices(profile, base) {
  return [
    profile.run.damage && `This recording is partial: ${profile.run.damage}`,
    base?.profile.run.damage && `The base is partial: ${base.profile.run.damage}`,
  ].map((text) => Boolean(text) && html("p", { class: "notice", role: "alert" }, text));
}

/**
 * Runs `change`, which may replace the element that has the focus; its successor then takes it.
 * @param {HTMLElement} stage
 * @param {() => void} change
 */
function keepingFocus(stage, change) {
  const focused = document.activeElement;
  change();
  if (focused !== document.body && focused?.isConnected && !focused.closest("[hidden]")) return;
  const key = CSS.escape(focused?.getAttribute("data-key") ?? "");
  const successor = [
    ...document.querySelectorAll(`[data-key="${key}"]`),
    ...stage.querySelectorAll('[tabindex="0"]'),
  ].find((element) => !element.closest("[hidden]"));
  /** @type {HTMLElement | undefined} */ (successor)?.focus({ preventScroll: true });
}

/**
 * @param {string[]} keys Of the views that digits choose.
 * @param {HTMLElement} stage
 */
function bindShortcuts(keys, stage) {
  addEventListener("keydown", (event) => {
    const isTyping =
      event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
    if (isTyping || event.altKey || event.ctrlKey || event.metaKey) return;
    const view = keys[Number(event.key) - 1];
    if (view) go({ view });
    else if (event.key === "/")
      stage.querySelector(":scope > :not([hidden])")?.querySelector("input")?.select();
    else return;
    event.preventDefault();
  });
}

/**
 * @param {Profile} profile
 * @param {Base | null} base
 */
function start(profile, base) {
  const sceneAt = sceneMaker(profile, base);
  const tabs = VIEWS.filter(({ suits }) => suits(profile));
  const timeline = isEmpty(profile) || profile.heap ? null : timelineView(profile);
  const [nav, stage] = [html("nav", { "aria-label": "Views" }), html("main")];
  const warning = html("p", { class: "notice", role: "status" });
  const views = tabs.map(({ make }) => make(profile));
  stage.append(...views.map(({ element }) => element));

  /** @param {boolean} isLeap */
  function show(isLeap) {
    const scene = sceneAt(here());
    const tab = tabs.find(({ key }) => key === scene.place.view) ?? tabs[0];
    const view = views[tabs.indexOf(tab)];
    for (const each of views) each.element.hidden = each !== view;
    const isByTab = nav.contains(document.activeElement);
    fill(nav, ...tabLinks(tabs, tab.key));
    const isOfCensus = tab.make === retainersView || tab.make === typesView;
    const isCompared = isOfCensus && profile.heap?.isCompared;
    const obstacle = !isCompared && scene.obstacle && `The comparison is off: ${scene.obstacle}.`;
    const sites = profile.heap && !isOfCensus && hasCosts(profile) && SITES_NOTE;
    fill(warning, [sites, whyNothingPasses(scene), obstacle].filter(Boolean).join(" "));
    warning.hidden = !warning.hasChildNodes();
    timeline?.show(scene);
    view.show(scene);
    stage.dataset.view = tab.key;
    if (!isLeap) return;
    // In a narrow window the whole page scrolls. A reader who is at the tabs stays there.
    scrollTo(0, 0);
    view.reveal();
    if (isByTab) scrollTo(0, 0);
  }

  document.title = [profile.run.title, "Sonde"].filter(Boolean).join(" · ");
  const brand = html("b", "brand", "Sonde");
  const header = html("header", "top", brand, nav, caption(profile, base), themeButton());
  fill(document.body, header, ...notices(profile, base), timeline?.element, warning, stage);
  followPlace((isLeap) => keepingFocus(stage, () => show(isLeap)));
  bindShortcuts(
    tabs.map(({ key }) => key),
    stage,
  );
  keepingFocus(stage, () => show(true));
}

try {
  const [columns, baseColumns] = [await unpackColumns("run"), await unpackColumns("base")];
  if (!columns) throw new Error("it holds no profile");
  const profile = readProfile(columns);
  start(profile, baseColumns && adoptBase(baseColumns, profile));
} catch (problem) {
  const advice = `${problem}. If the file was cut short or edited, write it again with sonde view.`;
  fill(
    document.body,
    html("div", "empty", html("h1", "", "This page cannot be read"), html("p", "", advice)),
  );
  throw problem;
}
