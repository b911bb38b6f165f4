// The list of events, its filters, and moving about the page.

const filters = $("#filters").elements;
const NO_TYPE = "\n";
const ORDERS = {
  largest: bySize,
  earliest: (a, b) => byDate(a.first_date, b.first_date) || bySize(a, b),
  latest: (a, b) => byDate(a.first_date, b.first_date, -1) || bySize(a, b),
};
let found = [];

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function wordsOf(event) {
  const ofLink = ({ report: number, quote }) => {
    const report = reports[number];
    return [quote?.join(""), report.title, report.outlet, ...(report.outlets ?? []).map(([name]) => name)];
  };
  return (event.words ??= folded(
    [event.event_id, event.core_sentence, event.type, ...event.links.flatMap(ofLink)].join(" "),
  ));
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
  const summary =
    (found.length < events.length ? `${NUMBER.format(found.length)} of ` : "") + counted(events.length, "listed event");
  $("#found").textContent = events.length
    ? summary + (filters.undated.checked ? ", undated" : "")
    : "No events were found.";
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
