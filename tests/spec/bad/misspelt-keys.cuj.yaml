cujspec: 1
gaets: []
graders:
  money:
    type: number
    tolerence: {abs: 0.01}
  words: {type: txet}
  untyped: {tpye: text}
tasks:
  - id: a
    expceted: 4
    grader: money
  - id: b
    expected: 4
    grader: mony
  - id: c
    expected: Paris
    grader: {type: text, match: contain, normalize: [casfold, {rond: 2}], extract: {afer: "A:"}}
  - form: data/sums.csv
    grader: money
