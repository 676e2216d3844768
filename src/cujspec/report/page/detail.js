// All that is known of one result.
const TONES = {
  correct: "passed", "judge passed": "passed", passed: "passed",
  incorrect: "failed", "judge failed": "failed", failed: "failed",
  error: "holds", missing: "holds", "not judged": "holds",
};
const tag = (status) => element("span", `tag ${TONES[status] ?? ""}`, status);
const pre = (text) => text && element("pre", "", text);

function highlighted(text, sought) {
  if (!sought || sought.length > 100 || sought === text.trim()) return pre(text);
  const made = element("pre");
  let from = 0;
  for (const { 0: found, index } of text.matchAll(patternOf(sought, "gi"))) {
    // 4 is not to be lit up in 140.
    const withinNumber = /^\d\d/.test(text[index - 1] + found[0]) || /\d\d$/.test(found.at(-1) + text[index + found.length]);
    if (withinNumber || (found.length < 3 && /\p{L}/u.test((text[index - 1] ?? "") + (text[index + found.length] ?? "")))) continue;
    made.append(text.slice(from, index), element("mark", "", found));
    from = index + found.length;
    if (made.childElementCount === 100) break;
  }
  made.append(text.slice(from));
  return made;
}

function diff(text) {
  const kinds = { "+": "added", "-": "removed", "@": "hunk" };
  const made = element("pre", "diff");
  for (const line of text.replace(/\n$/, "").split("\n")) made.append(element("span", kinds[line[0]], `${line}\n`));
  return made;
}

function step([kind, title, text], sought) {
  const body = text && (kind === "diff" ? diff(text) : highlighted(text, sought));
  const folded = kind === "system" || (kind === "result" && text.length > 400);
  if (folded) return element("details", `step ${kind}`, element("summary", "", title, element("span", "", text.slice(0, 200))), body);
  return element("div", `step ${kind}`, title && element("b", "", title), body);
}

// Differences are parted by semicolons, which may also stand in what they quote.
function differences(text) {
  const each = (text.match(/(?:(?<=^|[\s[{(])"[^"]{0,200}"(?!\w)|[^;]|;(?! ))+/g) ?? NONE).map((one) => one.trim());
  return text && element("ul", each.length > 1 ? "differences" : "differences one", ...each.map((one) => element("li", "", one)));
}

function value(label, text) {
  const lines = element("pre", "lines", ...text.split(/(?<=\n)/).map((line) => element("span", "", line)));
  return text && element("div", `value of-${label.toLowerCase()}`, element("small", "", label), lines);
}

function partsOf(row) {
  return element("div", "parts", ...row.task.parts.map(([name, expected, rule], at) => {
    const [status, why] = row.more.outcomes[at];
    return element("div", "part",
      element("div", "", element("b", "", name), " ", status && tag(status)),
      element("div", "",
        differences(why),
        value("Expected", expected),
        status && at === row.more.lead && value("Read", row.answer),
        element("small", "rule", run.rules[rule].replaceAll("\n", " · "))));
  }));
}

function actions(row) {
  const view = { task: row.task.id, epoch: run.epochs > 1 ? row.epoch : "" };
  const id = asWord(row.task.id, "");
  const command = `cujspec grade --run ${RUN_WORD} ${id}${view.epoch && ` --epoch ${view.epoch}`}`;
  const note = Object.assign(element("input"), {
    value: markOf(row).note ?? "", placeholder: "A note to go with your label", ariaLabel: "Note",
    oninput: () => setMark(row, { note: note.value || undefined }),
  });
  return element("div", "actions",
    button("Copy result", () => copy(asText(row), "the result")),
    button("Copy link", () => copy(new URL(addressOf(view), location.href).href, "the link")),
    id && Object.assign(button("Copy command", () => copy(command, "the command")), { title: command }),
    canLabel(row) && note);
}

function detail(row, sought) {
  const { task, more, output } = row;
  const [[, expected, rule]] = task.parts;
  const isText = typeof output === "string";
  const showsPrompt = !isText && output.some(([kind, , text]) => kind === "user" && text && task.prompt.startsWith(text));
  const explained = more.outcomes?.some(([, why]) => why);
  const basis = { stated: "stated in the reply", inferred: "inferred from the reply’s prose" }[row.basis];
  const members = {
    Prompt: !showsPrompt && task.prompt && highlighted(task.prompt, sought),
    Parts: more.outcomes && partsOf(row),
    Output: isText ? output && highlighted(output, sought || row.answer) : element("div", "steps", ...output.map((each) => step(each, sought))),
    Shortened: more.shortened && "The middle of this output was cut to fit the page. The CSV report has all of it.",
    "Answer read": row.answer && !more.outcomes && !(row.reason && row.answer === output) && element("div", "", pre(row.answer), basis && element("small", "", basis)),
    Expected: !more.outcomes && pre(expected),
    "Also accepted": pre(task.aliases.join("\n")),
    Explanation: !explained && differences(row.explanation),
    "Wrong parts": !more.outcomes && more.wrong?.join(", "),
    Judges: more.judges && element("div", "", ...more.judges.map(([name, status, why]) =>
      element("div", "judgement", element("b", "", name), " ", tag(status), pre(why)))),
    Grader: !more.outcomes && rule !== null && element("small", "rule", run.rules[rule].replaceAll("\n", " · ")),
    Figures: more.figures?.join(" · "),
    Tags: task.tags.join(", "),
    Labelled: more.label,
  };
  const shown = Object.entries(members).filter(([, content]) => content);
  const list = element("dl", "", ...shown.flatMap(([label, content]) => [element("dt", "", label), element("dd", "", content)]));
  return element("div", "detail", list, actions(row));
}
