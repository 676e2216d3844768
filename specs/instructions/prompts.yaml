- id: tide
  prompt: Explain tides to a child in at most 30 words. Use no commas.
  rules:
    - {type: count, name: length, of: words, max: 30}
    - {type: count, name: no commas, pattern: ",", max: 0}
- id: packing
  prompt: List what to pack for a night in a tent, as exactly three bullet points that start with "* ".
  rules:
    - {type: count, name: bullets, pattern: '(?m)^\* ', min: 3, max: 3}
- id: notice
  prompt: Write a notice that the lift is out of order, in capital letters only and in at least two sentences.
  rules:
    - {type: count, name: case, pattern: '\p{Ll}', max: 0}
    - {type: count, name: length, of: sentences, min: 2}
- id: bakery
  prompt: Write two paragraphs about a bakery. Say "rye" at least twice, and never say "delicious".
  rules:
    - {type: count, name: length, of: paragraphs, min: 2, max: 2}
    - {type: count, name: keyword, pattern: '(?i)\brye\b', min: 2}
    - {type: count, name: forbidden word, pattern: '(?i)\bdelicious\b', max: 0}
- id: invitation
  prompt: >-
    Draft an invitation with a title in double angle brackets and at least two placeholders in square brackets.
    End with the words "See you there."
  rules:
    - {type: count, name: title, pattern: '<<[^<>\n]+>>', min: 1}
    - {type: count, name: placeholders, pattern: '\[[^\[\]\n]+\]', min: 2}
    - {type: count, name: ending, pattern: 'See you there\.\Z', min: 1}
- id: slogan
  prompt: Give one slogan for a bicycle shop, of at most 40 characters, wrapped in double quotes.
  rules:
    - {type: count, name: quoted, pattern: '(?s)\A".+"\Z', min: 1}
    - {type: count, name: length, of: characters, max: 42}
