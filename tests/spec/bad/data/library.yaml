cujspec: 1
graders:
  money: {type: number}
tasks: []
