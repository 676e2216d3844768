# Text to SQL, graded by running the reply's query beside the reference.
#   cujspec score specs/text-to-sql/text-to-sql.cuj.yaml specs/text-to-sql/outputs.jsonl -o runs/text-to-sql
cujspec: 1
name: text-to-sql
tasks:
  - from: questions.json
    rows: $.databases[*].questions[*]
    lane: "{{ db }}"
    prompt: |
      Tables: {{ tables }}
      Write one SQLite query. {{ question }}
    expected: "{{ query }}"
    grader: {type: sql, database: "db/{{ db }}.sql"}
