"use strict";
// The results, and which of them a view selects. Text from a run reaches the page only as text nodes.
const byId = (id) => document.getElementById(id);
const grouped = (number) => number.toLocaleString("en-US");
const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

function link(text, view) {
  return Object.assign(element("a", "", text), { href: addressOf(view) });
}

function button(text, onclick) {
  return Object.assign(element("button", "", text), { type: "button", onclick });
}

const run = JSON.parse(byId("data").textContent);
byId("data").remove();
const NOTHING = Object.freeze({});
const NONE = Object.freeze([]);
const tasks = run.tasks.map(([id, lane, prompt, parts, more = NOTHING]) => ({
  id, lane, prompt, parts, tags: more.tags ?? NONE, aliases: more.aliases ?? NONE,
  exactId: more.exact ? JSON.parse(more.exact) : id,
}));
const rows = run.rows.map(([task, epoch, status, reason, basis, answer, explanation, output, more = NOTHING], at) => ({
  at, task: tasks[task], epoch: String(epoch), status, reason, basis, answer, explanation, output, more,
}));
run.rows = run.tasks = null;

const passed = (row) => row.status === "correct" || row.status === "judge passed";
// A grader with no expected answer has its options to go by, after the first, which is its type.
function expectedOf(row, part = row.more.lead ?? 0) {
  const [, expected, rule] = row.task.parts[part];
  return expected || (run.rules[rule] ?? "").replace(/^.*\n/, "");
}
const outputOf = ({ output }) =>
  typeof output === "string" ? output : output.map(([, title, text]) => `[${title}]\n${text}`.trim()).join("\n\n");

// What results are filtered and grouped by. Each gives a row's value, or a list of them.
const FACETS = {
  reason: (row) => row.reason || (row.status === "incorrect" ? "wrong answer" : row.status),
  lane: (row) => row.task.lane,
  part: (row) => row.more.wrong ?? NONE,
  tag: (row) => row.task.tags,
  basis: (row) => row.basis,
  epoch: (row) => row.epoch,
  task: (row) => row.task.id,
};

// A view is all that decides what is listed. It lives in the address, so links and Back need nothing more.
const VIEW_KEYS = ["q", "match", "status", ...Object.keys(FACETS), "mark", "group", "page"];

function viewOf(address) {
  const given = new URLSearchParams(address.slice(1));
  return Object.fromEntries(VIEW_KEYS.map((key) => [key, given.get(key) ?? ""]));
}

function addressOf(view) {
  return `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value)).toString() || "results"}`;
}

// Rows by each of their values, the largest group first. Those with none come last, under "".
function groupsOf(some, facet) {
  const groups = new Map();
  const add = (value, row) => (groups.get(value) ?? groups.set(value, []).get(value)).push(row);
  for (const row of some) {
    const value = FACETS[facet](row);
    if (typeof value === "string") add(value, row);
    else for (const each of value.length ? value : [""]) add(each, row);
  }
  return [...groups].sort(([one, ones], [other, others]) => !one - !other || others.length - ones.length);
}

function patternOf(text, flags) {
  return new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), flags);
}

function containing(sought) {
  const pattern = patternOf(sought, "i");
  const has = (text) => pattern.test(text);
  const named = new Set(tasks.filter((task) =>
    has(task.id) || has(task.lane) || has(task.prompt) || task.tags.some(has) || task.parts.some((part) => has(part[1]))));
  return rows.filter((row) => named.has(row.task) || has(row.answer) || has(row.explanation) || has(row.reason)
    || (typeof row.output === "string" ? has(row.output) : row.output.some((step) => has(step[1]) || has(step[2])))
    || row.more.judges?.some((judge) => has(judge[2])));
}

// A search for an id or a lane's name means that task or lane. `loose` is all that has the text anywhere.
let lastSearch = { sought: "", loose: rows, exact: NONE };
function searched(sought) {
  if (sought !== lastSearch.sought) {
    const loose = sought ? containing(sought) : rows;
    const [named, exact] = ["task", "lane"]
      .map((facet) => [facet, sought ? loose.filter((row) => FACETS[facet](row) === sought) : NONE])
      .find(([, found]) => found.length) ?? ["", NONE];
    lastSearch = { sought, loose, exact, named };
  }
  return lastSearch;
}

function select(view, hasMark) {
  const search = searched(view.q.trim());
  const found = search.exact.length && view.match !== "text" ? search.exact : search.loose;
  let some = found;
  for (const [facet, valueOf] of Object.entries(FACETS)) {
    const wanted = view[facet];
    if (!wanted) continue;
    some = some.filter((row) => {
      const value = valueOf(row);
      return typeof value === "string" ? value === wanted : value.includes(wanted);
    });
  }
  if (view.mark) some = some.filter((row) => hasMark(row, view.mark));
  // Unless a status was chosen, failures are listed: but that never hides all that was asked for.
  const askedFor = search.sought || view.task || view.mark || some.every(passed);
  const status = view.status || (askedFor ? "all" : "failures");
  if (status !== "all") some = some.filter((row) => (status === "failures" ? !passed(row) : row.status === status));
  return { rows: some, status, search, found };
}
