// An event and its reports.

const { isLinked, days, events, reports } = JSON.parse($("#index").textContent);
let shown;
let packedTexts;
// The texts come last in the page, so that the list does not wait for them.
const parsed = new Promise((done) => addEventListener("DOMContentLoaded", done));

const sizeOf = (event) => (isLinked ? event.stories : event.mentions);
const sizeText = (size) => (isLinked ? counted(size, "story", "stories") : counted(size, "mention"));
const bySize = (a, b) => b.stories - a.stories || b.mentions - a.mentions || !!b.type - !!a.type;
const byDate = (a, b, sign = 1) => !a - !b || sign * ((a > b) - (a < b));
const nameOf = (event) => event.core_sentence || `${event.type ?? "Event"} (${event.event_id})`;
const titleOf = (report) => report.title ?? `Article ${report.source_id ?? report.id}`;
const addressOf = (event) => `#${encodeURIComponent(event.event_id)}`;

function datesOf({ first_date: first, last_date: last }) {
  return first ? DAY.formatRange(new Date(first), new Date(last ?? first)) : "Undated";
}

function facts(event, ...sizes) {
  const text = [datesOf(event), ...sizes].filter(Boolean).join(" · ");
  const type = event.type && element("bdi", { className: "type" }, event.type);
  return element("span", { className: "row quiet" }, element("span", {}, text), type);
}

// The only markup that comes from data. It was escaped when the page was written.
async function articleOf(report) {
  await parsed;
  packedTexts ??= JSON.parse($("#texts").textContent);
  const bytes = Uint8Array.from(atob(packedTexts[report.id]), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return element("div", { innerHTML: await new Response(stream).text() });
}

function copiesOf({ copies, outlets = [] }) {
  const names = outlets.map(([name, url]) => (url ? linkOut(url, name) : isolated(name)));
  return (
    names.length &&
    quiet(names.length < copies ? "Outlets of its copies include " : "Copies in ", ...joined(names, ", "))
  );
}

function otherEvents(link) {
  const others = events.filter(
    (event) => event !== shown && event.stories > 1 && event.links.some(({ report }) => report === link.report),
  );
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
  const source = quiet(
    ...joined([report.url && linkOut(report.url, "Original page"), `Article id ${report.id}`], " · "),
  );
  return element("div", {}, copiesOf(report), pointer, article, otherEvents(link), source);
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
  const links = [...event.links].sort(
    (a, b) => !a.chains - !b.chains || byDate(reports[a.report].date, reports[b.report].date),
  );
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
    links.length < event.stories &&
      quiet(`Only ${counted(links.length, "story is", "stories are")} listed: the most surely linked.`),
    list,
  ].filter(Boolean);
}
