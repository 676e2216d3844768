cujspec: 1
tasks:
  - from: data/sums.csv
    expected: {{ answer }}
