
// The list of events, and the chosen one. It follows timeline.js, in the same script.

const { isLinked, days, events, reports } = JSON.parse($("#index").textContent);
const filters = $("#filters").elements;
const NO_TYPE = "\n";
const PAGE_ROWS = 50;
const sizeOf = (event) => (isLinked ? event.stories : event.mentions);
const sizeText = (size) => (isLinked ? counted(size, "story", "stories") : counted(size, "mention"));
const bySize = (a, b) => b.stories - a.stories || b.mentions - a.mentions || !!b.type - !!a.type;
const byDate = (a, b, sign = 1) => !a - !b || sign * ((a > b) - (a < b));
const ORDERS = {
  largest: bySize,
  earliest: (a, b) => byDate(a.first_date, b.first_date) || bySize(a, b),
  latest: (a, b) => byDate(a.first_date, b.first_date, -1) || bySize(a, b),
};
let found = [];
let shown;
let packedTexts;

const userText = (tag, className, ...children) => element(tag, { className, dir: "auto" }, ...children);
const quiet = (...children) => element("p", { className: "quiet" }, ...children);
const joined = (items, separator) => items.filter(Boolean).flatMap((item, place) => [place && separator, item]);
const isolated = (text) => text && element("bdi", {}, text);
const nameOf = (event) => event.core_sentence || `${event.type ?? "Event"} (${event.event_id})`;
const titleOf = (report) => report.title ?? `Article ${report.source_id ?? report.id}`;
const addressOf = (event) => `#${encodeURIComponent(event.event_id)}`;
const linkOut = (href, text) => element("a", { href, target: "_blank", rel: "noopener noreferrer" }, isolated(text));
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function datesOf({ first_date: first, last_date: last }) {
  return first ? DAY.formatRange(new Date(first), new Date(last ?? first)) : "Undated";
}

function facts(event, ...sizes) {
  const text = [datesOf(event), ...sizes].filter(Boolean).join(" · ");
  const type = event.type && element("bdi", { className: "type" }, event.type);
  return element("span", { className: "row quiet" }, element("span", {}, text), type);
}

// A long list is built a page at a time.
function fill(list, items, rowOf, start = 0) {
  const stop = start + PAGE_ROWS;
  const rows = items.slice(start, stop).map((item) => element("li", {}, rowOf(item)));
  if (start) list.lastChild.replaceWith(...rows);
  else list.replaceChildren(...rows);
  if (stop < items.length) {
    const onclick = () => fill(list, items, rowOf, stop)[0].querySelector("a, summary").focus();
    const label = `Show more (${NUMBER.format(items.length - stop)} left)`;
    list.append(element("li", {}, element("button", { className: "plain more", onclick }, label)));
  }
  return rows;
}

// The list.

function wordsOf(event) {
  const ofLink = ({ report: number, quote }) => {
    const report = reports[number];
    return [quote?.join(""), report.title, report.outlet, ...(report.outlets ?? []).map(([name]) => name)];
  };
  return (event.words ??= folded([event.event_id, event.core_sentence, event.type, ...event.links.flatMap(ofLink)].join(" ")));
}

function passesTypeAndDate(type, date) {
  const { from, to, undated } = filters;
  if (filters.type.value && filters.type.value !== (type ?? NO_TYPE)) return false;
  if (from.value || to.value) return date && date >= from.value && (!to.value || date <= to.value);
  return !(undated.checked && date);
}

function eventRow(event) {
  const headline = reports[event.links[0]?.report]?.title;
  return element(
    "a",
    { href: addressOf(event), ariaCurrent: event === shown ? "true" : null },
    userText("span", "name", nameOf(event)),
    headline && userText("span", "headline quiet", headline),
    facts(event, sizeText(sizeOf(event)), event.outlets > 1 && counted(event.outlets, "outlet")),
  );
}

function search() {
  const words = folded(filters.words.value).split(/\s+/).filter(Boolean);
  if (filters.from.value || filters.to.value) filters.undated.checked = false;
  found = events
    .filter((event) => passesTypeAndDate(event.type, event.first_date) && sizeOf(event) >= filters.size.value)
    .filter((event) => words.every((word) => wordsOf(event).includes(word)))
    .sort(ORDERS[filters.order.value]);
  const summary = (found.length < events.length ? `${NUMBER.format(found.length)} of ` : "") + counted(events.length, "listed event");
  $("#found").textContent = events.length ? summary + (filters.undated.checked ? ", undated" : "") : "No events were found.";
  fill($("#events"), found, eventRow);
  $("#results").scrollTop = 0;
  show();
  chart();
}

// Every event of the run is counted by type and date. Words and sizes are known only for the listed ones.
function chart() {
  const isNarrowed = filters.words.value.trim() || filters.size.value;
  const rows = isNarrowed ? found.map((event) => [event.type, event.first_date, 1]) : days;
  const counts = new Map();
  for (const [type, date, count] of rows) {
    if (passesTypeAndDate(type, date)) counts.set(date, (counts.get(date) ?? 0) + count);
  }
  const total = [...counts.values()].reduce((sum, count) => sum + count, 0);
  drawTimeline(counts, counted(total, isNarrowed ? "matching event" : "event"), ({ from, to, undated }) => {
    filters.from.value = undated ? "" : (from ?? filters.from.value);
    filters.to.value = undated ? "" : (to ?? filters.to.value);
    filters.undated.checked = undated;
    refine();
  });
}

// A new search shows its own first event.
function refine() {
  if (location.hash) history.replaceState(null, "", location.href.split("#")[0]);
  search();
}

function offerChoices() {
  const types = new Map();
  for (const { type } of events) types.set(type, (types.get(type) ?? 0) + 1);
  for (const [type, count] of [...types].sort(([a], [b]) => (a === null) - (b === null) || a.localeCompare(b))) {
    filters.type.add(new Option(`${type ?? "No type"} (${NUMBER.format(count)})`, type ?? NO_TYPE));
  }
  for (const size of [2, 3, 5, 10, 30, 100, 1000]) {
    if (events.some((event) => sizeOf(event) >= size)) filters.size.add(new Option(`${sizeText(size)} or more`, size));
  }
}

// The chosen event.

// The only markup that comes from data. It was escaped when the page was written.
async function articleOf(report) {
  packedTexts ??= JSON.parse($("#texts").textContent);
  const bytes = Uint8Array.from(atob(packedTexts[report.id]), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return element("div", { innerHTML: await new Response(stream).text() });
}

function copiesOf({ copies, outlets = [] }) {
  const names = outlets.map(([name, url]) => (url ? linkOut(url, name) : isolated(name)));
  const lead = counted(copies, "copy", "copies") + (names.length ? (names.length < copies ? ", as in " : ", in ") : "");
  return quiet(lead, ...joined(names, ", "));
}

function otherEvents(link) {
  const others = events.filter((event) => event !== shown && event.stories > 1 && event.links.some(({ report }) => report === link.report));
  const anchor = (event) => element("a", { href: addressOf(event) }, isolated(nameOf(event)));
  return others.length && quiet("Also reports on: ", ...joined(others.sort(bySize).slice(0, 6).map(anchor), " · "));
}

// Underlines the event's own mentions, and gives a button that leads to them.
function pointOut(article, chains) {
  const own = chains.map((chain) => `[data-chain="${chain}"]`).join();
  for (const mark of article.querySelectorAll(`mark:is(${own})`)) mark.classList.add("chosen");
  const first = article.querySelector(`.ecr-mention:has(${own})`);
  const button = element("button", { className: "plain", onclick: () => first.focus() }, "Go to the first");
  return first && quiet("This event’s mentions are underlined. ", button);
}

async function reportBody(link) {
  const report = reports[link.report];
  const article = link.chains ? await articleOf(report) : quiet("The text of this report was left out of the page.");
  const pointer = link.chains && pointOut(article, link.chains);
  const source = quiet(...joined([report.url && linkOut(report.url, "Original page"), `Article id ${report.id}`], " · "));
  return element("div", {}, report.copies && copiesOf(report), pointer, article, otherEvents(link), source);
}

function reportRow(link) {
  const report = reports[link.report];
  const about = [
    datesOf({ first_date: report.date }),
    isolated(report.outlet),
    report.copies && counted(report.copies, "copy", "copies"),
    !link.chains && "text left out",
  ];
  const summary = element(
    "summary",
    {},
    userText("span", "title", titleOf(report)),
    element("span", { className: "quiet" }, ...joined(about, " · ")),
    link.quote && userText("span", "quote", link.quote[0], element("b", {}, link.quote[1]), link.quote[2]),
  );
  const row = element("details", { className: "report", open: shown.links.length === 1 }, summary);
  row.addEventListener("toggle", async () => row.append(await reportBody(link)), { once: true });
  return row;
}

function eventView(event) {
  const links = [...event.links].sort((a, b) => !a.chains - !b.chains || byDate(reports[a.report].date, reports[b.report].date));
  const sizes = [
    isLinked && sizeText(event.stories),
    event.articles > event.stories && counted(event.articles, "article"),
    event.outlets && counted(event.outlets, "outlet"),
    counted(event.mentions, "mention"),
  ];
  const list = element("ol", { id: "reports" });
  fill(list, links, reportRow);
  return [
    element("a", { id: "back", href: "#" }, "← All events"),
    userText("h2", "", nameOf(event)),
    facts(event, ...sizes),
    links.length < event.stories && quiet(`Only ${counted(links.length, "story is", "stories are")} listed: the most surely linked.`),
    list,
  ].filter(Boolean);
}

// Shows the event that the address names, or else the first that was found.
function show() {
  const named = location.hash && events.find((event) => addressOf(event) === location.hash);
  const event = named || found[0];
  document.body.classList.toggle("reading", Boolean(named));
  $("#event").hidden = !event;
  if (event && event !== shown) $("#event").replaceChildren(...eventView((shown = event)));
  for (const row of $("#events").querySelectorAll("a")) row.ariaCurrent = row.hash === addressOf(event) ? "true" : null;
}

function enterEvent() {
  $("#event").focus({ preventScroll: true });
  const { top } = $("#event").getBoundingClientRect();
  if (top < 0 || top > innerHeight * 0.7) $("#event").scrollIntoView();
}

function navigate() {
  const left = $("#events [aria-current]");
  show();
  if (location.hash) return enterEvent();
  chart(); // On a narrow screen it was hidden, and had no width.
  left?.focus();
}

// From a text to its report's title, and from there to the list.
function stepOut(target) {
  const body = target.closest(".report > div");
  if (body) body.previousSibling.focus();
  else if ($("#back").offsetParent) $("#back").click();
  else $("#events [aria-current]")?.focus();
}

function onKey(press) {
  const { key, target } = press;
  const row = target.matches("#events a, .report > summary, .more") && target.closest("li");
  const next = row && { ArrowDown: row.nextSibling, ArrowUp: row.previousSibling }[key];
  if (next) next.querySelector("a, summary, button").focus();
  else if (key === "/" && !target.matches("input, select")) filters.words.focus();
  else if (key === "Escape" && target.closest("#event")) stepOut(target);
  else return;
  press.preventDefault();
}

offerChoices();
search();
$("#filters").oninput = refine;
$("#filters").onreset = () => setTimeout(refine);
$("#filters").onsubmit = () => false;
$("#events").addEventListener("click", ({ target }) => target.closest("a")?.hash === location.hash && enterEvent());
addEventListener("hashchange", navigate);
addEventListener("keydown", onKey);
addEventListener("resize", chart);
