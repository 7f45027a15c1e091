"""Writes two made-up recordings, whose rows change by amounts on both sides of every threshold.

python3 -m tests.viewer.ladder BEFORE AFTER
"""

import sys
from pathlib import Path

from tools.recording import KINDS, message, recording, varint

BUILT_IN_ENTRIES = 5  # Of the tables of procedures and locations.
CALLERS = 200  # They have no time of their own, so a table of self time must not count them.
RUNGS = 40
BEFORE = [100] * RUNGS
AFTER = [40 + 5 * rung for rung in range(RUNGS)]


def packed(numbers):
    return b"".join(map(varint, numbers))


def ladder(samples):
    """A chain of callers, the last of which calls each rung. A sample takes a millisecond."""
    names = [f"caller-{i}" for i in range(CALLERS)] + [f"rung-{i}" for i in range(RUNGS)]
    ids = range(BUILT_IN_ENTRIES, BUILT_IN_ENTRIES + len(names))
    contexts = [1 + CALLERS + rung for rung, count in enumerate(samples) for _ in range(count)]
    details = [int(i > 0) for count in samples for i in range(count)]
    total = len(contexts)
    return recording((KINDS[kind], message(fields)) for kind, fields in [
        ("start", [(1, b"ladder"), (4, 1000)]),
        ("procedures", [(1, message([(2, name.encode()), (3, name.encode())])) for name in names]),
        ("locations", [(1, message([(1, procedure)])) for procedure in ids]),
        ("contexts", [(1, packed([1] * CALLERS + list(range(1, RUNGS + 1)))), (2, packed(ids))]),
        ("samples", [(1, bytes(total)), (2, varint(2 * 1000) + bytes(total - 1)),  # Zigzag.
                     (3, packed([1] * total)), (4, packed(contexts)), (5, packed(details)),
                     (6, message((field, bytes(RUNGS)) for field in range(1, 5)))]),
        ("progress", [(1, total * 10**6), (7, 1)]),
    ])


if __name__ == "__main__":
    for path, counts in zip(sys.argv[1:], [BEFORE, AFTER], strict=True):
        Path(path).write_bytes(ladder(counts))
