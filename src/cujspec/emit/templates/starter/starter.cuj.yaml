# yaml-language-server: $schema=./cujspec.schema.json
cujspec: 1
name: starter

graders:
  money:
    type: number
    tolerance: {abs: 0.005}
    fixtures:                       # replies whose verdict you know; the proof runs them
      - expected: 1234.50
        good: ["Your total is $1,234.50."]
        bad: ["1234", "either 1234.50 or 1243.50"]

tasks:
  - id: capital
    lane: facts
    prompt: Which city is the capital of Australia?
    expected: Canberra
    grader: {type: text}

  - id: planet
    lane: facts
    prompt: Which planet is nearest the Sun?
    choices: [Venus, Mercury, Mars]
    expected: B
    grader: {type: choice}

  - from: starter.csv               # one task a row; strings here are templates over it
    lane: sums
    prompt: "{{ question }}"
    expected: "{{ answer }}"
    grader: money
