// Draws the view that the address names, one page at a time.
const ROWS_A_PAGE = 50;
const GROUPS_A_PAGE = 10;
const MOST_CHOICES = 300;
let view, shown, lastPage;
const opened = new Set();

// What each menu offers beside the values that rows have.
const GENERAL = {
  status: [["failures", "Not passed"], ["all", "Any status"]],
  reason: [["", "Any reason"]], lane: [["", "Any lane"]], part: [["", "Any part"]], tag: [["", "Any tag"]],
  basis: [["", "Any basis"]], epoch: [["", "Any epoch"]],
  mark: [["", "Any label"], ["any", "Labelled"], ["good", "Labelled good"], ["bad", "Labelled bad"],
    ["against", "Against the grader"], ["none", "Not labelled"]],
  group: [["none", "No groups"]],
};
const WORDED = {
  epoch: (value) => `epoch ${value}`, part: (value) => `${value} is wrong`, group: (value) => `By ${value}`,
};
const inOrder = new Intl.Collator("en", { numeric: true }).compare;
const values = { status: [...new Set(rows.map((row) => row.status))].sort(), mark: [] };
const splits = new Set(); // Facets that tell some results from others.
for (const facet of Object.keys(FACETS).filter((each) => each in GENERAL)) {
  const groups = groupsOf(rows, facet);
  values[facet] = groups.slice(0, MOST_CHOICES).map(([value]) => value).filter(Boolean).sort(inOrder);
  if (groups.length > 1) splits.add(facet);
}
values.reason = values.reason.filter((value) => !values.status.includes(value));
values.group = [...new Set(["reason", ...splits, ...(run.epochs > 1 ? ["task"] : [])])];

// A menu always shows what is applied, even a value from a link that it would not offer.
function fill(name, applied) {
  const offered = [...GENERAL[name], ...values[name].map((value) => [value, WORDED[name]?.(value) ?? value])];
  if (!offered.some(([value]) => value === applied)) offered.push([applied, applied]);
  const menu = byId(name);
  if (menu.length !== offered.length || menu.options[menu.length - 1].value !== offered.at(-1)[0]) {
    menu.replaceChildren(...offered.map(([value, text]) => new Option(text, value)));
  }
  menu.value = applied;
  menu.hidden = name in FACETS && !applied && !(splits.has(name) && values[name].length);
  menu.classList.toggle("applied", Boolean(view[name]));
}

function markButtons(row) {
  const made = ["good", "bad"].map((label) => {
    const one = button(label, () => {
      setMark(row, { label: markOf(row).label === label ? undefined : label });
      press();
      drawMarks();
    });
    one.className = label;
    one.ariaLabel = `The reply to ${row.task.id} is ${label}`;
    return one;
  });
  const press = () => made.forEach((one) => one.setAttribute("aria-pressed", markOf(row).label === one.className));
  press();
  return made;
}

// What to say under the answer, where the answer beside the expected one does not tell the story.
function asideOf({ status, answer, basis, reason, explanation, more }, part) {
  if (status === "judge failed") return more.judges.find(([, said]) => said === "failed")[2];
  if (more.outcomes) return more.outcomes[part][1] || explanation;
  if (explanation && (reason || !answer || answer.length > 40)) return explanation;
  return basis === "inferred" && "inferred from prose";
}

// A row shows the first part that failed, or the one that the list is about.
function result(row, group, place, about = view.part) {
  const { task, more } = row;
  const where = [group !== "lane" && task.lane, run.epochs > 1 && `epoch ${row.epoch}`].filter(Boolean);
  const wrong = more.wrong?.slice(0, 4).map((name, index) => (index < 3 ? name : "…")).join(", ");
  const why = [group !== "reason" && row.reason, wrong, more.label && `labelled ${more.label}`].filter(Boolean);
  const lead = more.lead ?? 0;
  const asked = about ? task.parts.findIndex(([name], index) => name.split(" › ").includes(about) && more.outcomes[index][0] === "incorrect") : -1;
  const at = asked < 0 ? lead : asked;
  const [part] = task.parts[at];
  const opener = Object.assign(element("button", "opener"), { type: "button", id: `row-${place}`, ariaLabel: `Details of ${task.id}` });
  const aside = asideOf(row, at);
  const line = element("div", "line", opener,
    element("span", "id", Object.assign(link(task.id, { task: task.id }), { id: `task-${place}` }), element("small", "", where.join(" · "))),
    element("span", "status", tag(row.status), element("small", "", why.join(" · "))),
    element("span", "answer", element("span", "", at === lead && row.answer.slice(0, 300)), aside && element("small", "", aside.slice(0, 300))),
    element("span", "expected", element("span", "", expectedOf(row, at).slice(0, 300)), part !== wrong && part && element("small", "", part)),
    element("span", "marks", ...(canLabel(row) ? markButtons(row) : NONE)));
  const entry = element("article", "entry", line);
  function show(open) {
    opener.setAttribute("aria-expanded", open);
    opened[open ? "add" : "delete"](row.at);
    entry.querySelector(".detail")?.remove();
    if (open) entry.append(detail(row, shown.found === shown.search.loose ? shown.search.sought : ""));
  }
  line.onclick = ({ target }) => {
    if (target.closest("a, .marks") || (target !== opener && !getSelection().isCollapsed)) return;
    show(opener.getAttribute("aria-expanded") !== "true");
    opener.focus({ preventScroll: true });
  };
  show(opened.has(row.at) || shown.rows.length === 1);
  return entry;
}

function groupOf([value, members], facet, most, place) {
  const only = { ...view, [facet]: value, page: "" };
  const bar = element("i");
  bar.style.width = `${(100 * members.length) / shown.rows.length}%`;
  const name = value ? (facet === "epoch" ? WORDED.epoch(value) : value) : `no ${facet}`;
  const all = members.length > most && Object.assign(
    link(value ? `Show all ${grouped(members.length)}` : "Show without groups", value ? only : { ...view, group: "none", page: "" }),
    { id: `group-${place}` });
  const heading = element("h3", "", element("b", "", name), element("span", "size", grouped(members.length)), element("span", "share", bar), all);
  return element("section", "group", heading, ...members.slice(0, most).map((row) => result(row, facet, `${place}-${row.at}`, facet === "part" ? value : view.part)));
}

// Left to itself, the list is grouped by the first of these that tells its rows apart.
function grouping() {
  if (view.group) return [view.group, Object.hasOwn(FACETS, view.group) && !view[view.group] ? groupsOf(shown.rows, view.group) : NONE];
  for (const facet of shown.status === "all" || view.task ? NONE : ["reason", "part", "lane"]) {
    const groups = view[facet] ? NONE : groupsOf(shown.rows, facet);
    if (groups.length > 1 && groups.length < shown.rows.length) return [facet, groups];
  }
  return ["none", NONE];
}

function hints() {
  const { search, found } = shown;
  const unfiltered = { q: view.q, match: view.match };
  const said = [];
  if (view.task) said.push([`Only the task ${view.task}. `, link("Show all tasks", { ...view, task: "", page: "" })]);
  if (search.exact.length && search.loose.length > search.exact.length) {
    const others = counted(search.loose.length - search.exact.length, "other result");
    if (found === search.exact) said.push([`Only the ${search.named} ${search.sought}. `, link(`Add ${others} with that text`, { ...view, match: "text", page: "" })]);
    else said.push([link(`Show only the ${search.named} ${search.sought}`, { ...view, match: "", page: "" })]);
  }
  if (search.sought && found.length > shown.rows.length) {
    said.push([`The filters hide ${counted(found.length - shown.rows.length, "result")} of this search. `, link("Clear them", unfiltered)]);
  }
  for (const [what, number] of Object.entries(run.unlisted)) {
    if (number) said.push([`${grouped(number)} further ${what} are only in the CSV report.`]);
  }
  if (!view.task && VIEW_KEYS.some((key) => key !== "page" && view[key])) said.push([link("Reset the view", NOTHING)]);
  return said.map((pieces) => element("span", "", ...pieces));
}

function drawMarks() {
  const number = madeLabels().length;
  byId("marked").hidden = !number;
  byId("marks-count").textContent = `${counted(number, "label")}, ${marksAreKept ? "kept only in this browser" : "lost when this page closes"}.`;
  byId("marks-help").replaceChildren("To add to the run: ", element("code", "", `cujspec label ${RUN_WORD} --import ${fileName("labels.jsonl")}`));
}

function draw() {
  view = viewOf(location.hash);
  shown = select(view, hasMark);
  const [facet, groups] = grouping();
  const isGrouped = groups.length > 1;
  const [items, size] = isGrouped ? [groups, GROUPS_A_PAGE] : [shown.rows, ROWS_A_PAGE];
  lastPage = Math.max(1, Math.ceil(items.length / size));
  const page = Math.min(lastPage, Math.max(1, parseInt(view.page, 10) || 1));
  view.page = page > 1 ? String(page) : "";
  const first = (page - 1) * size;
  const some = items.slice(first, first + size);
  const most = shown.rows.length <= ROWS_A_PAGE ? ROWS_A_PAGE : Math.max(3, Math.floor(ROWS_A_PAGE / 2 / some.length));
  byId("list").replaceChildren(...some.map((each, at) => (isGrouped ? groupOf(each, facet, most, at) : result(each, "", each.at))));

  const range = `${grouped(first + 1)}–${grouped(first + some.length)} of `;
  let count = counted(shown.rows.length, "result");
  if (isGrouped) count += ` in ${counted(groups.length, "group")}${lastPage > 1 ? `, page ${grouped(page)} of ${grouped(lastPage)}` : ""}`;
  else if (lastPage > 1) count = range + count;
  byId("count").textContent = items.length ? count : "Nothing matches";
  for (const pager of document.querySelectorAll(".pager")) pager.hidden = lastPage === 1;
  // A disabled button would drop the keyboard's place.
  for (const turner of document.querySelectorAll("[data-turn]")) {
    turner.setAttribute("aria-disabled", page === (turner.dataset.turn < 0 ? 1 : lastPage));
  }
  const applied = { ...view, status: shown.status, group: facet };
  for (const name of Object.keys(GENERAL)) fill(name, applied[name]);
  if (byId("search").value !== view.q) byId("search").value = view.q;
  byId("hints").replaceChildren(...hints());
  byId("hints").hidden = !byId("hints").firstChild;
  drawMarks();
}

let typing; // The timer of a search that is yet to be applied.
let inOneSearch = false; // Back steps over a search, and not over each of its letters.
function go(next, replace = false) {
  clearTimeout(typing);
  inOneSearch = false;
  const address = addressOf(next);
  if (!replace && address !== addressOf(view)) {
    history.replaceState({ place: document.activeElement.id }, "");
    history.pushState(null, "", address);
  } else history.replaceState(null, "", address);
  draw();
}

function visit(section) {
  const target = byId(section);
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

function turn(by, toTheRows) {
  const page = Number(view.page || 1) + by;
  if (page < 1 || page > lastPage) return;
  go({ ...view, page: page > 1 ? String(page) : "" });
  if (!toTheRows) return;
  byId("tools").scrollIntoView();
  document.querySelector("#list .opener").focus({ preventScroll: true });
}

function search() {
  go({ ...view, q: byId("search").value, task: "", match: "", page: "" }, inOneSearch);
  inOneSearch = true;
}

byId("search").oninput = () => {
  clearTimeout(typing);
  if (rows.length < 5000) search();
  else typing = setTimeout(search, 200);
};
byId("filters").onsubmit = (event) => {
  event.preventDefault();
  search();
};
for (const name of Object.keys(GENERAL)) {
  byId(name).onchange = () => go({ ...view, q: byId("search").value, [name]: byId(name).value, page: "" });
}
for (const turner of document.querySelectorAll("[data-turn]")) {
  turner.onclick = () => turn(Number(turner.dataset.turn), Boolean(turner.closest("#foot")));
}
byId("copy-view").onclick = () => copy(new URL(addressOf(view), location.href).href, "the link");
byId("copy-ids").onclick = () => {
  const ids = new Set(shown.rows.map((row) => row.task.id));
  copy([...ids].join("\n"), counted(ids.size, "id"));
};
byId("save-view").onclick = () => downloadRows(shown.rows);
byId("save-labels").onclick = downloadLabels;
byId("theme").onclick = () => {
  const root = document.documentElement.dataset;
  const dark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = dark ? "light" : "dark";
};

document.addEventListener("click", (event) => {
  const anchor = event.target.closest("a[href^='#']");
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const address = anchor.getAttribute("href");
  // A link to a section leaves the view as it is.
  if (!address.includes("=") && !anchor.closest("#results")) return visit(address.slice(1));
  go(viewOf(address));
  visit("results");
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select")) return;
  const entries = [...document.querySelectorAll(".entry")];
  const here = event.target.closest(".entry");
  const move = (by) => entries[here ? entries.indexOf(here) + by : 0]?.querySelector(".opener").focus();
  const act = {
    "/": () => byId("search").focus(),
    j: () => move(1), k: () => move(-1),
    n: () => turn(1, true), p: () => turn(-1, true),
    g: () => here?.querySelector(".marks .good")?.click(), b: () => here?.querySelector(".marks .bad")?.click(),
  }[event.key];
  if (!act) return;
  event.preventDefault();
  act();
});

addEventListener("popstate", ({ state }) => {
  clearTimeout(typing);
  inOneSearch = false;
  draw();
  if (state?.place) byId(state.place)?.focus({ preventScroll: true });
  else if (!state && location.hash.includes("=")) visit("results");
});
addEventListener("storage", () => {
  loadMarks();
  drawMarks();
});

// On a narrow screen a table's rows are stacked, and each cell then needs its heading.
for (const table of document.querySelectorAll("table:has(thead):not(.pair *)")) {
  const headings = [...table.tHead.rows[0].cells].map((cell) => (cell.matches(".plot") ? "" : cell.textContent));
  table.classList.add("stacks");
  for (const cell of table.querySelectorAll("td:not([colspan])")) cell.dataset.heading = headings[cell.cellIndex];
}

loadMarks();
draw();
if (location.hash.includes("=")) visit("results");
