cujspec: 1
tasks:
  - {from: data/sums.csv, expected: "{{ answer | }}", grader: number}
  - {from: data/sums.csv, expected: "{{ answer.__class__.__mro__ }}", grader: number}
  - {from: data/sums.csv, expected: "{{ answer * 999999999 }}", grader: number}
  - from: data/sums.csv
    expected: "{{ answer }}"
    grader: {type: number, tolerance: {abs: "{{ question }}"}}
  - {from: data/sums.csv, expected: "{{ answer | center(9999999999) }}", grader: number}
  - {from: data/sums.csv, expected: "{{ answer.zfill(9999999999) }}", grader: number}
  - {id: alone, expected: "{{ answer }}", grader: exact}
