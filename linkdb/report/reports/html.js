// Draws the report's places, by problem or by page. html_data.py describes the data.
// Entries are drawn as they scroll into view, so the size of the report hardly matters.
"use strict";

const ENTRIES_AT_ONCE = 40;
const FIRST_PLACES = { problem: 3, page: 10 };
const PLACES_AT_ONCE = 200;
const URL_IN_TEXT = /(https?:\/\/\S+)/;

const { strings, problems, pages, places } = JSON.parse(document.getElementById("data").textContent);
const [section, controls, filterBox, count, rows, moreButton] =
  ["findings", "controls", "filter", "count", "rows", "more"].map((id) => document.getElementById(id));
const viewButtons = controls.querySelectorAll("button");

let view;
let entries = []; // For each problem or page, those of its places that match the filter.
let searchable;

// Filtering

// Letter case, accents and percent-escapes make no difference to a search.
function fold(text) {
  const unescaped = text.replace(/(%[0-9a-f]{2})+/gi, (escapes) => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      return escapes;
    }
  });
  return unescaped.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
}

// The places that have every word, in themselves, their problem or their page.
function matchingPlaces(query) {
  let found = places;
  for (const word of fold(query).split(/\s+/).filter(Boolean)) {
    searchable ??= strings.map(fold);
    const inString = searchable.map((text) => text.includes(word));
    const inProblem = problems.map(([, known, ...words]) =>
      (known && word === "known") || words.some((index) => inString[index]));
    const inPage = pages.map((words) => words.some((index) => inString[index]));
    found = found.filter(([problem, page, , text, address]) =>
      inProblem[problem] || inPage[page] || inString[text] || inString[address]);
  }
  return found;
}

function grouped(found) {
  const groups = new Map();
  for (const place of found) {
    const key = view === "problem" ? place[0] : place[1];
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(place);
  }
  const rank = ([[problem]]) => problems[problem][0];
  return view === "problem" ? [...groups.values()].sort((a, b) => rank(a) - rank(b)) : [...groups.values()];
}

// Drawing. Crawled text only ever becomes text nodes.

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

// Each run of another script is isolated, so that right-to-left segments of a path keep their order.
function isolated(text) {
  return text.split(/([^\0-\x7f]+(?: [^\0-\x7f]+)*)/).map((part, i) => (i % 2 ? element("bdi", "", part) : part));
}

function link(url, label = url) {
  const node = element(/^https?:\/\//.test(url) ? "a" : "span", "url", ...isolated(label));
  if (node.tagName === "A") node.href = url;
  return node;
}

function quoted(text) {
  return text && element("q", "", element("bdi", "", strings[text]));
}

function verdictCell(problem) {
  const [, known, verdict, reason] = problems[problem];
  const badge = known
    ? element("span", "badge known", `known, ${strings[verdict]}`)
    : element("span", `badge ${strings[verdict]}`, strings[verdict]);
  return element("div", "verdict", badge, " ", element("span", "quiet", strings[reason]));
}

function causeLines(problem) {
  const [cause, ...details] = problems[problem].slice(5).map((line) => strings[line]);
  const linked = (line) => line.split(URL_IN_TEXT).flatMap((part, i) => (i % 2 ? link(part) : isolated(part)));
  return [element("div", "", ...isolated(cause)), ...details.map((line) => element("div", "quiet", ...linked(line)))];
}

function pageLink(page, line) {
  const [url, , file] = pages[page];
  return url && link(strings[url], strings[file || url] + (line ? `:${line}` : ""));
}

function pageTitle(page) {
  const [, title] = pages[page];
  return title && element("bdi", "title", strings[title]);
}

// A list of the first places, with a button that draws more.
function placeList(found, drawPlace) {
  const list = element("ul", "places", ...found.slice(0, FIRST_PLACES[view]).map(drawPlace));
  const button = element("button", "more");
  const label = () => {
    const left = found.length - list.children.length;
    button.textContent = `Show ${left > PLACES_AT_ONCE ? `${PLACES_AT_ONCE} of ` : ""}${counted(left, "more place")}`;
    button.hidden = !left;
  };
  button.addEventListener("click", () => {
    const drawn = list.children.length;
    list.append(...found.slice(drawn, drawn + PLACES_AT_ONCE).map(drawPlace));
    label();
  });
  label();
  return element("div", "", list, button);
}

function drawProblem(found) {
  const [[problem]] = found;
  const address = strings[problems[problem][4]];
  const drawPlace = ([, page, line, text]) =>
    element("li", "", element("div", "", pageLink(page, line), " ", quoted(text)), pageTitle(page));
  const about = element("div", "", address && link(address), ...causeLines(problem));
  return element("article", "problem", verdictCell(problem), about, placeList(found, drawPlace));
}

function drawPage(found) {
  const [[, page]] = found;
  const drawPlace = ([problem, , line, text, address]) =>
    element("li", "", verdictCell(problem),
      element("div", "", line && element("span", "line", `line ${line}`), " ", quoted(text)),
      element("div", "", address && link(strings[address]), ...causeLines(problem)));
  return element("article", "page", element("h3", "", pageTitle(page), " ", pageLink(page)), placeList(found, drawPlace));
}

function drawMore(number = ENTRIES_AT_ONCE) {
  const drawn = rows.children.length;
  rows.append(...entries.slice(drawn, drawn + number).map(view === "problem" ? drawProblem : drawPage));
  const left = entries.length - rows.children.length;
  moreButton.textContent = `${counted(left, `more ${view}`)} below`;
  moreButton.hidden = !left;
}

function draw(number) {
  const found = matchingPlaces(filterBox.value);
  entries = grouped(found);
  // What no page links to has an entry in the view by page, but that is not a page.
  const listed = view === "problem" ? entries : entries.filter(([[, page]]) => pages[page][0]);
  const all = counted((view === "problem" ? problems : pages.filter(([url]) => url)).length, view);
  const some = found === places ? "" : `${listed.length.toLocaleString("en")} of `;
  count.value = `${some}${all}, ${counted(found.length, "place")}`;
  for (const button of viewButtons) button.setAttribute("aria-pressed", button.value === view);
  rows.replaceChildren();
  drawMore(number);
}

// The address holds the view and the filter, so that Back, a reload and a copied address all restore them.

function restore() {
  const saved = new URLSearchParams(location.hash.slice(1));
  view = ["problem", "page"].includes(saved.get("by")) ? saved.get("by") : section.dataset.view;
  filterBox.value = saved.get("filter") ?? "";
  draw(Math.max(history.state?.drawn ?? 0, ENTRIES_AT_ONCE));
}

function save() {
  const saved = new URLSearchParams({ by: view, filter: filterBox.value });
  history.replaceState({ drawn: rows.children.length }, "", `#${saved}`);
}

function onChange(target, event, change) {
  target.addEventListener(event, () => {
    change();
    save();
  });
}

restore();
controls.hidden = !places.length;
if (!places.length) rows.append(element("p", "", "There is nothing to list."));
addEventListener("hashchange", restore);
onChange(filterBox, "input", draw);
onChange(moreButton, "click", drawMore);
for (const button of viewButtons) {
  onChange(button, "click", () => {
    view = button.value;
    draw();
  });
}
new IntersectionObserver((changes) => changes.at(-1).isIntersecting && moreButton.click(), { rootMargin: "600px" })
  .observe(moreButton);
