cujspec: 1
tasks:
  - id: word
    prompt: What does it return?
    choices: [zero, null, "null"]
    expected: A
    grader: choice
  - id: sign
    prompt: Which is the home folder?
    choices:
      - ~
      - /
    expected: A
    grader: choice
gates:
  -
