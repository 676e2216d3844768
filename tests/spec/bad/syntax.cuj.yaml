cujspec: 1
tasks:
  - id: a
    prompt: Answer this: what is 2 + 2?
