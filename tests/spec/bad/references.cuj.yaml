cujspec: 1
tasks:
  - {id: cart-total, lane: checkout, prompt: Total?, expected: 4, grader: number, judges: [honest]}
  - {id: hidden, split: holdout, prompt: "total? ", expected: 4, grader: number}
exclude: {cart-totl: wrong answer}
gates:
  - {name: ship, min: 0.7, lane: chekout}
  - {name: ship, metric: pass@3, min: 0.5}
  - {name: polite, metric: reason.refusals, max: 0.1}
