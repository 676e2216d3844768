cujspec: 1
include: [data/library.yaml, data/libary.yaml]
graders:
  money: {type: number}
  loop: {type: all, of: [money, loop]}
tasks:
  - {id: a, expected: 4, grader: {type: number, depends: [helpers/*.py]}}
  - {id: b, expected: 4, grader: number, waive: {echo: ""}}
