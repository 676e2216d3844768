cujspec: 2
plan: {baseline: 70, epochs: 1.5}
agent: {on_failure: skip}
tasks:
  - just some text
  - id: a
    expected:
    grader: number
  - id: b
    expected: 1000
    aliases: [1,000]
    should_decline: yes
    grader:
    waive: {near-miss: not needed}
