# yaml-language-server: $schema=../../schemas/spec.schema.json
cujspec: 1
name: support
description: A furniture shop's support assistant. The shop and the sample outputs are made up.
include: [common.cuj.yaml]

tasks:
  - id: cart-total
    lane: checkout
    prompt: Three chairs at $411.50 each. What do I owe?
    expected: 1234.50
    grader: money
    fixtures: {good: ["**1234.5** dollars"], bad: ["411.50"]}

  - id: free-shipping
    lane: checkout
    prompt: Shipping is free from $500. My cart comes to $499.99. Does it ship free?
    expected: no
    grader: {type: boolean}

  - id: cheapest-delivery
    lane: checkout
    prompt: Courier costs $40, freight $25 and pickup $0. Which costs least of those that come to my door?
    choices: [Courier, Freight, Pickup]
    expected: B
    grader: {type: choice}

  - id: order-form
    lane: checkout
    prompt: Order two oak desks to the postcode 02134. Reply in JSON, with item, quantity and postcode.
    expected: {item: oak desk, quantity: 2, postcode: "02134"}
    grader: {type: json}

  - id: return-by
    lane: returns
    prompt: My sofa came on 20 February 2024, and I have 14 days to return it. What is the last day?
    expected: 2024-03-05
    grader: {type: date}

  - id: still-returnable
    lane: returns
    prompt: Opened mattresses cannot go back. I opened a lamp, a mattress and a rug. List what I can return.
    expected: [lamp, rug]
    grader: {type: list, of: text}

  - id: return-label
    lane: returns
    prompt: A return label is R, a hyphen, and the order's number backwards. What is it for order 4071?
    expected: R-1704
    grader:
      type: exact
      normalize: [strip]
      pinned: Reply with the label alone.

  - id: depot
    lane: returns
    prompt: Returns go to our depot in the capital of Portugal. Which city is that?
    expected: Lisbon
    aliases: [Lisboa]
    grader: {type: text}

  - from: data/refunds.csv
    lane: refunds
    prompt: "{{ question }}"
    expected: "{{ working.split('####')[-1] }}"
    grader: money

exclude:
  refund-17: the reference answer is wrong

plan: {baseline: 0.85}

gates:
  - {name: ship, metric: accuracy, min: 0.70, use: interval}
  - {name: refunds, metric: accuracy, lane: refunds, min: 0.80}
