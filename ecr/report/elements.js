// Elements, numbers and dates. The scripts are joined into one, with this first and page.js last.
"use strict";

const $ = (selector) => document.querySelector(selector);

// Strings among the children become text, never markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

const NUMBER = new Intl.NumberFormat("en");
const counted = (count, one, many = `${one}s`) => `${NUMBER.format(count)} ${count === 1 ? one : many}`;
const dateFormat = (options) => new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", year: "numeric", ...options });
const [DAY, MONTH, YEAR] = [{ day: "numeric", month: "short" }, { month: "short" }, {}].map(dateFormat);

const userText = (tag, className, ...children) => element(tag, { className, dir: "auto" }, ...children);
const quiet = (...children) => element("p", { className: "quiet" }, ...children);
const joined = (items, separator) => items.filter(Boolean).flatMap((item, place) => [place && separator, item]);
const isolated = (text) => text && element("bdi", {}, text);
const linkOut = (href, text) => element("a", { href, target: "_blank", rel: "noopener noreferrer" }, isolated(text));

const PAGE_ROWS = 50;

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
