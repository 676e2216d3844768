# yaml-language-server: $schema=../../schemas/spec.schema.json
cujspec: 1
description: Graders that several suites can include.

graders:
  money:
    type: number
    tolerance: {abs: 0.005}
    fixtures:
      - expected: 1234.50
        good: ["Your total is $1,234.50.", "1234.5 USD"]
        bad: ["1234", "either 1234.50 or 1243.50"]
