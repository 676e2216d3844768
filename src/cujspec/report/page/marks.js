// A reader's marks, and what can be taken out of the page.
const STORE = `cujspec marks ${run.run}`;
const cellOf = (row) => `${row.epoch} ${row.task.id}`;
let marks = new Map();
let marksAreKept = true;

// A private window or a sandboxed frame may refuse storage. The marks then last as long as the page.
function withStorage(use) {
  try {
    if (marksAreKept) use(localStorage);
  } catch {
    marksAreKept = false;
  }
}

function loadMarks() {
  withStorage((storage) => { marks = new Map(JSON.parse(storage.getItem(STORE))); });
}

function setMark(row, change) {
  loadMarks(); // Another tab may have added some.
  const mark = { id: row.task.exactId, epoch: Number(row.epoch), ...marks.get(cellOf(row)), ...change };
  if (mark.label || mark.note) marks.set(cellOf(row), mark);
  else marks.delete(cellOf(row));
  withStorage((storage) => storage.setItem(STORE, JSON.stringify([...marks])));
}

const markOf = (row) => (marks.size && marks.get(cellOf(row))) || NOTHING;
const madeLabels = () => [...marks.values()].filter((mark) => mark.label);

function hasMark(row, wanted) {
  const label = markOf(row).label || row.more.label;
  if (wanted === "none") return !label;
  if (wanted === "against") return label === (row.status === "incorrect" ? "good" : gradedRight(row) && "bad");
  return wanted === "any" ? Boolean(label) : label === wanted;
}

// Judges see only what the grader passed, if there is a grader.
const gradedRight = (row) => row.status === "correct" || Boolean(row.more.judges && row.task.parts[0][2] !== null);
const canLabel = (row) => row.status === "incorrect" || gradedRight(row);

function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(toast.timer);
  toast.timer = setTimeout(() => byId("toast").replaceChildren(), 2500);
}

async function copy(text, what) {
  try {
    await navigator.clipboard.writeText(text);
    toast(`Copied ${what}`);
  } catch {
    // The clipboard is closed to pages that are served without TLS.
    window.prompt(`Copy ${what}:`, text);
  }
}

const fileName = (ending) => `${run.name.replace(/[^\w.-]+/g, "-").replace(/^[.-]+/, "") || "run"}-${ending}`;

function download(ending, type, pieces) {
  const href = URL.createObjectURL(new Blob(pieces, { type }));
  Object.assign(element("a"), { href, download: fileName(ending) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function downloadLabels() {
  download("labels.jsonl", "application/jsonl", madeLabels().map((mark) => `${JSON.stringify(mark)}\n`));
}

// As in the CSV report, a leading apostrophe tells a spreadsheet that the cell is text.
function inert(cell) {
  const isFormula = /^(?:[\s\ufeff]*[-=+@＝＋－＠]|[\t\n])/.test(cell) && !/^-\d+(?:\.\d+)?$/.test(cell);
  return isFormula ? `'${cell}` : cell;
}

// The output is an "excerpt" since it may be cut, and must not be taken for one that can be graded again.
const COLUMNS = {
  id: (row) => row.task.id,
  epoch: (row) => row.epoch,
  lane: (row) => row.task.lane,
  status: (row) => row.status,
  reason: (row) => row.reason,
  read: (row) => row.answer,
  expected: expectedOf,
  explanation: (row) => row.explanation,
  prompt: (row) => row.task.prompt,
  excerpt: outputOf,
  label: (row) => markOf(row).label ?? "",
  note: (row) => markOf(row).note ?? "",
};

function downloadRows(some) {
  const line = (cells) => `${cells.map((cell) => `"${inert(cell).replaceAll('"', '""')}"`).join(",")}\n`;
  const lines = some.map((row) => line(Object.values(COLUMNS).map((cell) => cell(row))));
  download("results.csv", "text/csv", ["\ufeff", line(Object.keys(COLUMNS)), ...lines]);
}

function asText(row) {
  const members = Object.entries(COLUMNS).map(([name, cell]) => [name, cell(row)]);
  return members.filter(([, text]) => text).map(([name, text]) => `${name}: ${text}`).join("\n");
}

// Shells quote in different ways, so a command holds only words that need no quoting in any.
const asWord = (text, standIn) => (/^[\w./][\w./:+-]*$/.test(text) ? text : standIn);
const RUN_WORD = asWord(run.path, "RUN");
