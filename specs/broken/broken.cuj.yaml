# yaml-language-server: $schema=../../schemas/spec.schema.json
cujspec: 1
name: broken
description: >
  A gallery of broken graders. `cujspec check` refuses every task here, and each task's
  description starts with a probe that catches it.

tasks:
  - id: always-passes
    description: "empty: an agent that does nothing scores 100%."
    expected: 42
    grader: {type: python, call: "graders.py:always_passes"}

  - id: always-fails
    description: "gold: every model looks hopeless."
    expected: 42
    grader: {type: python, call: "graders.py:always_fails"}

  - id: substring
    description: "near_miss: a longer number contains the right one."
    expected: 42
    grader: {type: python, call: "graders.py:substring"}

  - id: crashes
    description: "refusal: replies that crash the grader drop out of the denominator."
    expected: 42
    grader: {type: python, call: "graders.py:crashes_on_words"}

  - id: fails-over-a-comma
    description: "variant: 1,234.5 is right, and marked wrong."
    expected: 1234.5
    grader: {type: exact}

  - id: matches-nothing-at-all
    description: "empty: a star matches zero digits."
    grader: {type: regex, pattern: '^\d*$'}
    fixtures: {good: ["42"], bad: ["forty-two"]}

  - id: loses-the-sign
    description: "near_miss: with the minus gone, 8 passes for -8."
    expected: -8
    grader: {type: number, normalize: [{replace: {pattern: "[-−]", with: ""}}]}

  - id: takes-the-first-guess
    description: "hedge: the pattern stops before the second guess."
    expected: 18
    grader: {type: number, extract: {regex: '#### (\S+)'}, frame: "#### {answer}"}

  - id: tolerance-too-wide
    description: "fixture: a cent matters here, and the tolerance is a dollar."
    expected: 19.99
    grader: {type: number, tolerance: {abs: 1}}
    fixtures: {bad: ["$20"]}

  - id: rewards-doing-nothing
    description: "empty: no call is expected, so silence passes. See specs/agent for a sound way."
    expected: []
    grader: {type: tool_calls, only: [cancel_order]}
