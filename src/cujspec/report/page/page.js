"use strict";
// Text from a run reaches the page only as text nodes. One page of results is drawn at a time.
const PAGE = 25;
const byId = (id) => document.getElementById(id);
const grouped = (number) => number.toLocaleString("en-US");

const data = JSON.parse(byId("data").textContent);
byId("data").remove();
const tasks = data.tasks.map(([id, lane, expected, aliases, prompt]) => ({ id, lane, expected, aliases, prompt }));
const rows = data.rows.map(([at, epoch, status, reason, answer, explanation, output, wrongParts]) => ({
  task: tasks[at], lane: tasks[at].lane, epoch: String(epoch), status, reason, answer, explanation, output, wrongParts,
}));

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

// Each filter is a menu whose options stand beside their tests, since a lane may have any name.
const filters = {};
function addFilter(key, general, label = (value) => value) {
  const counts = new Map();
  for (const row of rows) if (row[key]) counts.set(row[key], (counts.get(row[key]) ?? 0) + 1);
  const values = [...counts.keys()].sort(new Intl.Collator("en", { numeric: true }).compare);
  const choices = [...general, ...values.map((value) => [label(value), (row) => row[key] === value, value])];
  const menu = byId(key);
  for (const [text] of choices) menu.add(new Option(text));
  menu.hidden = values.length < (key === "epoch" ? 2 : 1);
  menu.addEventListener("change", refilter);
  filters[key] = choices;
}

const any = () => true;
addFilter("status", [["Not correct", (row) => row.status !== "correct"], ["Any status", any]]);
addFilter("lane", [["Any lane", any]]);
addFilter("reason", [["Any reason", any]]);
addFilter("epoch", [["Any epoch", any]], (epoch) => `epoch ${epoch}`);
if (rows.every((row) => row.status === "correct")) byId("status").selectedIndex = 1;

let matching = [];
let first = 0;

function refilter() {
  const tests = Object.entries(filters).map(([key, choices]) => choices[byId(key).selectedIndex][1]);
  const sought = byId("search").value.trim();
  if (sought) {
    const pattern = new RegExp(sought.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
    const has = (text) => pattern.test(text);
    const named = new Set(tasks.filter((task) => [task.id, task.expected, task.prompt].some(has)));
    tests.push((row) => named.has(row.task) || has(row.answer) || has(row.output) || has(row.explanation));
  }
  matching = rows.filter((row) => tests.every((test) => test(row)));
  draw(0);
}

function detail(row) {
  const texts = {
    Prompt: row.task.prompt,
    Output: row.output,
    "Extracted answer": row.answer,
    Expected: row.task.expected,
    "Also accepted": row.task.aliases.join("\n"),
    "Wrong parts": row.wrongParts,
    Explanation: row.explanation,
  };
  const shown = Object.entries(texts).filter(([, text]) => text);
  return element("dl", "", ...shown.flatMap(([label, text]) => [
    element("dt", "", label), element("dd", "", element("pre", "", text)),
  ]));
}

function result(row) {
  const where = [row.lane, data.epochs > 1 ? `epoch ${row.epoch}` : ""].filter(Boolean).join(" · ");
  const line = element("summary", "line",
    element("span", "", row.task.id, element("small", "", where)),
    element("span", "", element("span", `tag ${row.status}`, row.status), element("small", "", row.reason)),
    element("span", "", row.answer.slice(0, 200)),
    element("span", "", row.task.expected.slice(0, 200)));
  const entry = element("details", "", line);
  line.addEventListener("click", () => entry.append(detail(row)), { once: true });
  return entry;
}

function draw(from) {
  first = from;
  const last = Math.min(matching.length, first + PAGE);
  byId("list").replaceChildren(...matching.slice(first, last).map(result));
  const range = matching.length ? `${grouped(first + 1)}–${grouped(last)} of ${grouped(matching.length)}` : "Nothing matches";
  const unlisted = Object.entries(data.unlisted).filter(([, number]) => number)
    .map(([what, number]) => `${grouped(number)} further ${what}`).join(" and ");
  byId("count").textContent = range + (unlisted ? `. ${unlisted} are only in the CSV report.` : "");
  byId("previous").disabled = first === 0;
  byId("next").disabled = last === matching.length;
}

byId("search").addEventListener("input", refilter);
byId("previous").addEventListener("click", () => draw(first - PAGE));
byId("next").addEventListener("click", () => draw(first + PAGE));
for (const link of document.querySelectorAll("a[data-lane]")) {
  const index = filters.lane.findIndex(([, , value]) => value === link.dataset.lane);
  if (index < 0) link.replaceWith(...link.childNodes);
  link.addEventListener("click", () => {
    byId("lane").selectedIndex = index;
    refilter();
  });
}
byId("theme").addEventListener("click", () => {
  const root = document.documentElement.dataset;
  const dark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = dark ? "light" : "dark";
});
refilter();
