// Events over time. Dates are ISO strings, which sort as they should.

const DAY_MS = 86_400_000;
const shifted = (date, days) => new Date(Date.parse(date) + days * DAY_MS).toISOString().slice(0, 10);

function yearsOf(name, count) {
  const start = (date) => `${String(Math.floor(date.slice(0, 4) / count) * count).padStart(4, "0")}-01-01`;
  return { name, days: 366 * count, format: YEAR, start };
}

// `days` from a period's start is always in the next period.
const GRAINS = [
  { name: "day", days: 1, format: DAY, start: (date) => date },
  { name: "week", days: 7, format: DAY, start: (date) => shifted(date, -((new Date(date).getUTCDay() + 6) % 7)) },
  { name: "month", days: 31, format: MONTH, start: (date) => `${date.slice(0, 7)}-01` },
  yearsOf("year", 1),
  yearsOf("decade", 10),
  yearsOf("century", 100),
];

// The first and last date to draw. Up to 2% of events at each end are left off if they would squeeze the rest.
function mainRange(dated) {
  const total = dated.reduce((sum, [, count]) => sum + count, 0);
  const inner = (rows) => {
    let seen = 0;
    return Date.parse(rows.find(([, count]) => (seen += count) > total * 0.02)[0]);
  };
  const [low, high] = [inner(dated), inner([...dated].reverse())];
  const slack = Math.max((high - low) / 2, 14 * DAY_MS);
  const kept = dated.filter(([date]) => Date.parse(date) >= low - slack && Date.parse(date) <= high + slack);
  return [kept[0][0], kept.at(-1)[0]];
}

function periodsOf(dated, first, last, grain) {
  const periods = new Map();
  for (let from = grain.start(first), to = ""; to < last; from = shifted(to, 1)) {
    const next = shifted(from, grain.days);
    to = next.startsWith("+") ? "9999-12-31" : shifted(grain.start(next), -1);
    periods.set(from, { from, to, count: 0 });
  }
  for (const [date, count] of dated) {
    if (date >= first && date <= last) periods.get(grain.start(date)).count += count;
  }
  return [...periods.values()];
}

// `counts` maps a date, or null, to its events. `choose` is given the dates that the reader picks.
function drawTimeline(counts, subject, choose) {
  const dated = [...counts].filter(([date]) => date).sort(([a], [b]) => (a < b ? -1 : 1));
  const hadFocus = $("#timeline").contains(document.activeElement);
  const outside = [[counts.get(null), "undated", { undated: true }]];
  $("#plot").hidden = $("#axis").hidden = !dated.length;
  $("#timeline-title").textContent = `${subject}: none with a date`;
  if (dated.length) {
    const [first, last] = mainRange(dated);
    const span = (Date.parse(last) - Date.parse(first)) / DAY_MS;
    const grain = GRAINS.find(({ days }) => span / days < $("#bars").clientWidth / 7) ?? GRAINS.at(-1);
    drawBars(periodsOf(dated, first, last, grain), grain, choose);
    $("#timeline-title").textContent = `${subject}, by ${grain.name} of first report`;
    const sum = (test) => dated.reduce((total, [date, count]) => total + (test(date) ? count : 0), 0);
    outside.unshift(
      [sum((date) => date < first), "earlier", { to: shifted(first, -1) }],
      [sum((date) => date > last), "later", { from: shifted(last, 1) }],
    );
  }
  const button = ([count, label, dates]) =>
    element("button", { className: "plain", onclick: () => choose(dates) }, counted(count, label, label));
  $("#outside").replaceChildren(...outside.filter(([count]) => count).map(button));
  if (hadFocus) $(dated.length ? "#bars [tabindex='0']" : "#outside button")?.focus();
}

function drawBars(periods, grain, choose) {
  const peak = Math.max(...periods.map(({ count }) => count));
  const label = ({ from }) => grain.format.format(new Date(from));
  const bars = periods.map((period, place) => {
    const title = `${label(period)}: ${counted(period.count, "event")}`;
    const fill = element("span", { style: `height: ${period.count && Math.max((100 * period.count) / peak, 3)}%` });
    const onclick = () => choose({ from: period.from, to: period.to });
    return element("button", { title, ariaLabel: title, tabIndex: place ? -1 : 0, onclick }, fill);
  });
  $("#bars").replaceChildren(...bars);
  $("#bars").onkeydown = ({ key, target }) =>
    bars[bars.indexOf(target) + { ArrowLeft: -1, ArrowRight: 1 }[key]]?.focus();
  $("#peak").textContent = peak.toLocaleString("en", { notation: "compact" });
  const slot = $("#bars").clientWidth / periods.length;
  const room = 8 * label(periods[0]).length + 12; // For a label, in pixels.
  const step = Math.ceil(room / slot);
  const ticks = periods.flatMap((period, place) => {
    const style = `left: ${(100 * (place + 0.5)) / periods.length}%`;
    const fits = place % step === 0 && (periods.length - place - 0.5) * slot + 20 > room / 2;
    return fits ? [element("span", { style }, label(period))] : [];
  });
  $("#axis").replaceChildren(...ticks);
}
