# Written and locked by the first release. Never edit or remake anything in this folder.
cujspec: 1
name: stored

graders:
  money:
    type: number
    tolerance: {abs: 0.005}
    fixtures: [{expected: 1.10, good: ["$1.10"], bad: ["1.01"]}]

tasks:
  - {from: rows.csv, lane: sums, grader: money}
  - {from: holdout.sealed, lane: towns, grader: {type: text}}
  - {id: text, prompt: "Capital of Portugal, or 里斯本?", expected: Lisbon, aliases: [Lisboa], grader: {type: text}}
  - id: exact
    prompt: Write forty-two in four digits.
    expected: 0042
    grader: {type: exact, normalize: [strip], pinned: Reply with the digits alone.}
  - {id: boolean, prompt: "Is ice hot?", expected: no, grader: {type: boolean}}
  - {id: choice, prompt: "Which is a tree?", choices: [Rose, Oak], expected: B, grader: {type: choice}}
  - {id: date, prompt: "Which leap day came after 2020's?", expected: 2024-02-29, grader: {type: date}}
  - {id: list, prompt: "Which are the primes under five?", expected: [2, 3], grader: {type: list, of: number}}
  - id: json
    prompt: Order two desks, in JSON.
    expected: {item: desk, quantity: 2, gift: false, note: null}
    grader: {type: json}
    waive: {echo: the prompt is no JSON}
  - id: combined
    prompt: Make up a label.
    grader:
      type: all
      of: [{type: regex, pattern: "R-[0-9]+"}, {type: not, of: {type: regex, pattern: R-0}}]
    fixtures: {good: [R-17], bad: [R-0, label]}
  - id: python
    prompt: Name the item that is in stock.txt.
    expected: lamp
    vars: {aisle: 7}
    workspace: shop
    grader: {type: python, call: "same.py:grade", pinned: One word.}

exclude: {sum-3: the reference answer is wrong}
plan: {baseline: 0.70, mde: 0.25, epochs: 2, on_finding: {underpowered: hold}}
agent: {timeout: 60}

gates:
  - {name: ship, min: 0.50, use: interval}
  - {name: unseen, metric: pass@2, split: holdout, min: 0.5}
