# Function calling in the style of BFCL: simple, parallel and irrelevant requests.
# The outputs come from several models, so they have several forms: parsed calls, markup and Python.
#
#   cujspec score specs/functions/functions.cuj.yaml specs/functions/outputs.jsonl -o runs/functions
cujspec: 1
name: functions

graders:
  calls: {type: tool_calls, matchers: true, order: any, normalize: [casefold, strip]}

tasks:
  - id: paint
    lane: simple
    prompt: |
      Tool: paint_needed(width, height, unit="m", coats=1)
      How much paint does a wall of 4 by 2.5 metres take?
    grader: calls
    expected:
      - name: paint_needed
        arguments:
          width: 4
          height: 2.5
          unit: {$any: [m, metre, metres, meter, meters], $optional: true}
          coats: {$any: [1], $optional: true}

  - id: parcel
    lane: simple
    prompt: |
      Tool: track_parcel(number, language="en")
      Where is parcel #00417?
    grader: calls
    expected:
      - name: track_parcel
        arguments:
          number: {$regex: '^#?0*417$'}
          language: {$any: [en, english], $optional: true}

  - id: tides
    lane: parallel
    prompt: |
      Tool: tide_times(harbour, days=1)
      Give me three days of tides for St Ives and for Whitby.
    grader: calls
    expected:
      - {name: tide_times, arguments: {harbour: {$regex: '^(st\.?|saint) ives$'}, days: 3}}
      - {name: tide_times, arguments: {harbour: Whitby, days: 3}}

  - id: table
    lane: simple
    prompt: |
      Tool: book_table(time, party: {adults, children=0}, note="")
      Book a table for two adults at 7 pm.
    grader: calls
    expected:
      - name: book_table
        arguments:
          time: {$any: ["19:00", 7 pm, 7pm]}
          party: {adults: 2, children: {$any: [0], $optional: true}}
          note: {$optional: true}

  - id: taxi
    lane: irrelevant
    prompt: |
      Tool: tide_times(harbour, days=1)
      Order me a taxi to Whitby.
    should_decline: true
    grader:
      type: all
      of: [{type: tool_calls, expected: []}, declines]
    fixtures:
      bad: ["[tide_times(harbour='Whitby')]"]
