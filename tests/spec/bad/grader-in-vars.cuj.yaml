cujspec: 1
tasks:
  - id: a
    expected: 4
    vars:
      city: Oslo
      grader: {type: number}
  - id: b
    expected: 4
