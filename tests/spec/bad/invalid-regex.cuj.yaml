cujspec: 1
tasks:
  - id: a
    grader: {type: regex, pattern: "total: (\\d+"}
  - id: b
    expected: 4
    grader: {type: number, extract: {regex: "#### (\\d+)"}}
