# Instructions that a program can verify, in the style of IFEval. Each row brings its own rules, and needs no fixture.
#   cujspec score specs/instructions/instructions.cuj.yaml specs/instructions/outputs.jsonl -o runs/instructions
cujspec: 1
name: instructions
tasks:
  - from: prompts.yaml
    grader: {type: all, of: "{{ rules }}"}
