"""Writes a made-up recording: a chain of callers, the last of which calls each of some rows.

python3 -m tests.viewer.made_up FILE CALLERS ROW...

A row is its number of samples, with `:gc` after it if they are of collections. A sample takes a
millisecond, and the callers have none.
"""

import sys
from pathlib import Path

from tools.recording import KINDS, message, recording, varint

BUILT_IN_ENTRIES = 5  # Of the tables of procedures and locations.
WORKS = {"": 0, "gc": 4}


def packed(numbers):
    return b"".join(map(varint, numbers))


def make_up(callers, rows, started_at=0):
    samples = [int(row.partition(":")[0]) for row in rows]
    works = [WORKS[row.partition(":")[2]] for row in rows]
    names = [f"caller-{i}" for i in range(callers)] + [f"row-{i}" for i in range(len(rows))]
    ids = range(BUILT_IN_ENTRIES, BUILT_IN_ENTRIES + len(names))
    parents = [1] * callers + list(range(1, len(rows) + 1))
    contexts = [1 + callers + row for row, count in enumerate(samples) for _ in range(count)]
    details = [int(i > 0) for count in samples for i in range(count)]
    new_details = [(1, packed(works)), *((field, bytes(len(rows))) for field in range(2, 5))]
    total = len(contexts)
    return recording((KINDS[kind], message(fields)) for kind, fields in [
        ("start", [(1, b"made up"), (2, started_at), (4, 1000)]),
        ("procedures", [(1, message([(2, name.encode()), (3, name.encode())])) for name in names]),
        ("locations", [(1, message([(1, procedure)])) for procedure in ids]),
        ("contexts", [(1, packed(parents)), (2, packed(ids))]),
        ("samples", [(1, bytes(total)), (2, varint(2 * 1000) + bytes(total - 1)),  # Zigzag.
                     (3, packed([1] * total)), (4, packed(contexts)), (5, packed(details)),
                     (6, message(new_details))]),
        ("progress", [(1, total * 10**6), (7, 1)]),
    ])


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(make_up(int(sys.argv[2]), sys.argv[3:]))
