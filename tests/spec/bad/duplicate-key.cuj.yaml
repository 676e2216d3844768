cujspec: 1
tasks:
  - id: a
    expected: 4
    grader: {type: number}
    expected: 5
  - id: a
    expected: 6
    grader: {type: number}
