"""Recordings that are written out by hand, so that what is said of them is known exactly."""

import json
import unittest

from tests.support import new_folder, run_sonde
from tools.recording import KINDS, message, recording, varint

RUNTIME_ROWS = 5
BUILTINS = {"assq", "append"}


def packed(numbers):
    return b"".join(map(varint, numbers))


def steps(numbers):
    differences = (number - last for last, number in zip([0, *numbers], numbers))
    return packed(step << 1 ^ step >> 63 for step in differences)


def made_up(times, calls=None, iterations=None, mode=0, file="a.scm"):
    """A run at 1,000 Hz. `times` has the milliseconds of each stack, such as "main find assq"."""
    stacks = [tuple(stack.split()) for stack in times]
    names = sorted({name for stack in stacks for name in stack} | set(calls or ()))
    numbers = {name: number for number, name in enumerate(names, RUNTIME_ROWS)}
    places = {name: [] if name in BUILTINS else [(1, 1), (2, line), (3, 1)]
              for line, name in enumerate(names, 1)}
    paths = [(), *sorted({stack[:end + 1] for stack in stacks for end in range(len(stack))})]
    ticks = list(times.values())
    nothing = packed(0 for _ in ticks)

    def procedure(name):
        place = [(4, file.encode()), (5, message(places[name]))] if places[name] else [(1, 1)]
        return 1, message([(2, name.encode()), (3, name.encode()), *place])

    def location(name):
        return 1, message([(1, numbers[name]), (7, message(places[name]))])

    def counts(table):
        return packed(table.get(name, 0) for name in names)

    records = {
        "start": [(3, mode), (4, 1000)],
        "source": [(2, file.encode()), (3, "".join(f"(define {n})\n" for n in names).encode())],
        "procedures": map(procedure, names),
        "locations": map(location, names),
        "contexts": [(1, packed(paths.index(path) - paths.index(path[:-1]) for path in paths[1:])),
                     (2, packed(numbers[path[-1]] for path in paths[1:]))],
        "samples": [(1, nothing), (2, steps([1000 * count for count in ticks])), (3, packed(ticks)),
                    (4, packed(map(paths.index, stacks))), (5, nothing),
                    (6, message((field, nothing) for field in range(1, 5)))],
        "call_counts": [(1, packed(numbers.values())), (2, counts(calls or {})),
                        *([] if iterations is None else [(3, message([(1, counts(iterations))]))])],
        "progress": [(1, sum(ticks) * 10**6), (6, int(calls is not None)), (7, 1)],
    }
    return recording((KINDS[kind], message(items)) for kind, items in records.items())


class WithRecordings(unittest.TestCase):
    def setUp(self):
        self.folder = new_folder(self)

    def write(self, name, *runs):
        """One run makes a file, and several make a folder."""
        if len(runs) == 1:
            (self.folder / name).write_bytes(runs[0])
            return name
        (self.folder / name).mkdir(exist_ok=True)
        for number, run in enumerate(runs):
            (self.folder / name / f"{number}.sonde").write_bytes(run)
        return name

    def sonde(self, *arguments, status=0, typed=""):
        done = run_sonde(*arguments, cwd=self.folder, input=typed, merged=True)
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout

    def json(self, *arguments, status=0):
        return json.loads(self.sonde(*arguments, status=status))
