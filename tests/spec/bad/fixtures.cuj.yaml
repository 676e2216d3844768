cujspec: 1
graders:
  money:
    type: number
    tolerance: {abs: 1}
    fixtures:
      - expected: 1234.50
        bad: ["1300", "1234"]
tasks:
  - id: a
    expected: 12
    grader: money
    fixtures:
      good:
        - "12"
        - a baker's lot
  - id: b
    grader: {type: regex, pattern: "^ORD-[0-9]{4}$"}
  - {id: c, expected: 3.333333, grader: {type: number}}
