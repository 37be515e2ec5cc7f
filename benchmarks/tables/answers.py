"""Answer each table's `review` questions from its key, in the runs that `score-sets` has kept.

python -m benchmarks.tables.answers SETS WORK N

A wording is accepted if the key has a third of its cells. No daemon runs, so judging WORK again
shows what the answers did at once.
"""

import json
import sys
from pathlib import Path

from benchmarks.tables import keys
from daemon import reviewing
from storage import database
from workers.focus import kinds

_ENOUGH = 1 / 3
_CELLS = """SELECT document, arguments FROM triggers JOIN quotes q ON q.id = sentence_id
    WHERE predicate_id = ? AND pattern = ?"""


def answer(db: database.Connection, key: keys.TableKey, count: int) -> None:
    kind, predicate = kinds.named(db, key.name)
    for _ in range(count):
        for question in kind.questions(db, predicate, 1):
            right = [
                key.overlap(document, *cell[:2]) >= keys.RIGHT
                for document, cells in db.execute(_CELLS, [predicate.id, question.instance])
                for cell in json.loads(cells)
            ]
            verdict = reviewing.Answer([question.instance], sum(right) >= _ENOUGH * len(right))
            reviewing.record(db, predicate, [verdict])


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    for name in keys.COLLECTIONS:
        connection = database.connect(Path(sys.argv[2], f"{name}-0", "knowitall.db"))
        for table in keys.tables(Path(sys.argv[1], name)):
            answer(connection, table, int(sys.argv[3]))
