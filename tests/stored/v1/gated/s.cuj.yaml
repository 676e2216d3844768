# The first release wrote the files here, and their paths were then made neutral. Never edit or remake them.
cujspec: 1
name: gated
roles: {grader: {command: [python, judge.py]}}
judges:
  brief: {role: grader, rubric: The reply is brief., trials: 3, calibration: {from: labels.jsonl}}
tasks:
  - {id: a, prompt: "Six times seven?", expected: 42, grader: number, judges: [brief]}
  - {id: b, prompt: "Half of eight?", expected: 4, grader: number}
  - {from: holdout.sealed, grader: text}
plan: {baseline: 0.5}
gates: [{name: ship, min: 0.5}, {name: short, metric: judge.brief, min: 0.5}]
