cujspec: 1
tasks:
  - {from: data/slips.csv, id: "bare-{{ id }}", prompt: "Tell me: {question}", expected: answer, grader: text}
  - {from: data/slips.csv, expected: "{{ answer }}", grader: text}
  - {from: data/null.jsonl, expected: "{{ answer | trim }}", grader: text}
  - {from: data/null.jsonl, id: joined, expected: "{{ answer ~ '' }}", grader: text}
  - id: comment
    prompt: "What is \frac{1}{2} of {{ n }}?"
    vars: {n: 8}
    expected: Bay #4
    grader: text
  - {id: other-names, question: Two and two?, answer: 4, grader: number}
  - id: part
    expected: Paris
    grader: {type: all, of: [text, {type: number, expected: many}]}
  - {from: data/flow.yaml, grader: text}
