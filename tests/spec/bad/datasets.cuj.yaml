cujspec: 1
tasks:
  - {from: data/no-rows.csv, grader: number}
  - {from: data/sum.csv, grader: number}
  - {from: data/ragged.csv, grader: number}
  - {from: data/broken.jsonl, id: "broken-{{ id }}", grader: number}
  - {from: data/rows.jsonl, grader: number}
