"""How often default graders agree with the labels of 300 model-written, model-labelled chat replies."""

import json
from collections import Counter
from pathlib import Path

import cujspec


def main():
    outcomes = Counter()
    with Path(__file__).with_suffix(".jsonl").open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            name, output, label = row.pop("grader"), row.pop("output"), row.pop("correct")
            verdict = cujspec.grader({"type": name}).grade(output, **row)
            accepted = verdict.status == "correct"
            outcomes[label, accepted] += 1
            if accepted != label:
                print(
                    f"{name}: {verdict.status}, read {verdict.answer!r:.30} for {row['expected']!r}: {output!r}"
                )
    agreed = outcomes[True, True] + outcomes[False, False]
    print(f"{agreed} of {outcomes.total()} agree")
    print(f"{outcomes[False, True]} wrong replies accepted, {outcomes[True, False]} right ones rejected")


if __name__ == "__main__":
    main()
