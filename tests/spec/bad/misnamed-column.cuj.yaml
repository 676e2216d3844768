cujspec: 1
tasks:
  - from: data/sums.csv
    grader: {type: number}
  - from: data/sums.csv
    id: "again-{{ id }}"
    expected: "{{ anwser }}"
    grader: {type: number}
