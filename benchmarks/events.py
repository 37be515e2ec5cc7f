"""The figures of docs/events.md that `evaluate` does not give. Run from the repository's root.

python -m benchmarks.events view DB LABELLED.jsonl Die=Killing,Death ...
                                                      F1 and calibration of the `events` view
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from storage import database
from storage.focus import events, predicates
from workers.focus.events import gold


def view(db, path, *mappings):
    """Judges the public view by document id and offsets, apart from the product's own judge."""
    lines = [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]
    judged, bins = {line["id"]: line for line in lines}, defaultdict(list)

    def sentence(name, offset):
        return name, sum(start <= offset for start, _ in judged[name]["sentences"])

    for event, _, types in (mapping.partition("=") for mapping in mappings):
        labels = [(name, label) for name, line in judged.items() for label in line["events"]]
        wanted = {(name, e["start"]) for name, e in labels if e["type"] in types.split(",")}
        rows = [r for r in events.ranked(db, predicates.named(db, event)) if r.document in judged]
        found = {(row.document, row.word_start): row.confidence for row in rows}
        for key, confidence in found.items():
            bins[max(b for b in (0, 0.5, 0.7, 0.9) if b <= confidence)].append(key in wanted)
        for level, ours, theirs in [
            ("sentence", {sentence(*k) for k in found}, {sentence(*k) for k in wanted}),
            ("trigger", set(found), wanted),
        ]:
            scored = gold.figures(len(ours & theirs), len(ours), len(theirs))._asdict()
            print(event, level, *(f"{name} {100 * value:.1f}" for name, value in scored.items()))
    for low, marks in sorted(bins.items()):
        print(
            f"confidence from {low}: {len(marks)} rows, {np.mean(marks):.2f} labelled as triggers"
        )


if __name__ == "__main__":
    if len(sys.argv) < 5 or sys.argv[1] != "view":
        sys.exit(__doc__)
    view(database.connect(Path(sys.argv[2])), *sys.argv[3:])
