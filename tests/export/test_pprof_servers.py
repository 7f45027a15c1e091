"""pprof files keep the rules by which Parca and Pyroscope accept and file a profile.

Parca's are in pkg/normalizer/validate.go. Pyroscope's are in pkg/validation, with their defaults,
and in pkg/og/convert/pprof/profile.go.
"""

import gzip
import os
import time
from collections import Counter, defaultdict

from tests.export.recordings import ExportCase, sonde
from tools.recording import column, fields

MOST_SAMPLES, MOST_BYTES, MOST_STRING_BYTES = 16000, 4 << 20, 65535

TIME = {("cpu", "nanoseconds"), ("samples", "count")}
WALL = {("wall", "nanoseconds"), ("samples", "count")}
MEMORY = {("alloc_space", "bytes"), ("alloc_objects", "count")}


def decode(data):
    """A message's fields, as a list of values for each number."""
    found = defaultdict(list)
    for number, value in fields(data):
        found[number].append(value)
    return found


def scalar(message, number):
    return message[number][-1] if message[number] else 0


def packed(message, number):
    return [item for part in message[number] for item in column(part)]


class Pprof:
    """A file's tables. It looks an id up by position, as Parca does."""

    def __init__(self, gzipped):
        self.data = gzip.decompress(gzipped)
        self.top = decode(self.data)
        self.types, self.samples, self.mappings, self.locations, self.functions = (
            [decode(item) for item in self.top[number]] for number in range(1, 6))
        self.strings = [text.decode("utf-8") for text in self.top[6]]

    def text(self, message, number):
        return self.strings[scalar(message, number)]

    def value_type(self, message):
        return self.text(message, 1), self.text(message, 2)

    def figures(self):
        """The self and the cumulative amount of each name, by the default sample type."""
        names = [[self.text(self.functions[scalar(decode(line), 1) - 1], 2) for line in location[4]]
                 for location in self.locations]
        own, cumulative = Counter(), Counter()
        for sample in self.samples:
            stack = [name for index in packed(sample, 1) for name in names[index - 1]]
            amount = packed(sample, 2)[-1]
            own[stack[0]] += amount
            for name in set(stack):
                cumulative[name] += amount
        return own, cumulative


class Servers(ExportCase):
    def setUp(self):
        super().setUp()
        self.began = time.time_ns()

    def assert_tables_agree(self, pprof):
        self.assertEqual(pprof.strings[0], "")
        for table in pprof.mappings, pprof.locations, pprof.functions:
            self.assertEqual([scalar(row, 1) for row in table], list(range(1, len(table) + 1)))
        for function in pprof.functions:
            self.assertTrue(pprof.text(function, 2))
            self.assertLess(scalar(function, 4), len(pprof.strings))
        for location in pprof.locations:
            self.assertTrue(pprof.text(pprof.mappings[scalar(location, 2) - 1], 5))
        used = {scalar(decode(line), 1) for location in pprof.locations for line in location[4]}
        self.assertEqual(used, set(range(1, len(pprof.functions) + 1)))
        used = {index for sample in pprof.samples for index in packed(sample, 1)}
        self.assertEqual(used, set(range(1, len(pprof.locations) + 1)))
        for sample in pprof.samples:
            self.assertEqual(len(packed(sample, 2)), len(pprof.types))
            for label in map(decode, sample[3]):
                self.assertIn(pprof.text(label, 1), ("zone", "activity"))
                self.assertTrue(pprof.text(label, 2))

    def assert_accepted(self, path, types, period):
        pprof = Pprof(path.read_bytes())
        self.assert_tables_agree(pprof)
        self.assertEqual(set(map(pprof.value_type, pprof.types)), types)
        self.assertEqual(pprof.value_type(decode(scalar(pprof.top, 11))), period)
        self.assertGreater(scalar(pprof.top, 12), 0)
        self.assertTrue(self.began <= scalar(pprof.top, 9) <= time.time_ns())
        self.assertGreater(scalar(pprof.top, 10), 0)
        self.assertLessEqual(len(pprof.data), MOST_BYTES)
        self.assertLessEqual(len(pprof.samples), MOST_SAMPLES)
        self.assertLessEqual(max(map(len, pprof.top[6])), MOST_STRING_BYTES)
        return pprof

    def assert_each_measure(self, mode, clock, types):
        self.record_mixed("--mode", mode)
        of_time, of_memory = (types, (clock, "nanoseconds")), (MEMORY, ("space", "bytes"))
        self.assert_accepted(self.export("pprof"), *of_memory if mode == "alloc" else of_time)
        for measure, expected in [("time", of_time), ("samples", of_time),
                                  ("bytes", of_memory), ("objects", of_memory)]:
            with self.subTest(measure):
                self.assert_accepted(self.export("pprof", "--measure", measure), *expected)

    def test_cpu_mode(self):
        self.assert_each_measure("cpu", "cpu", TIME)

    def test_wall_mode(self):
        self.assert_each_measure("wall", "wall", WALL)

    def test_alloc_mode(self):
        self.assert_each_measure("alloc", "cpu", TIME)

    def test_text_that_is_long_or_not_utf_8(self):
        program = self.folder / os.fsdecode(b"caf\xe9.scm")
        program.write_text(f"(define ({'λ' * 40000}) (make-vector 5000000 0)) ({'λ' * 40000})")
        self.record("profile", "--mode", "alloc", program)
        pprof = self.assert_accepted(self.export("pprof"), MEMORY, ("space", "bytes"))
        self.assertIn("λ" * 32767, pprof.strings)

    def assert_fitted(self, depth):
        """Returns the profile as it is before it is fitted to the limits."""
        self.record("profile", "--mode", "alloc", "many_stacks.scm", str(depth))
        whole = Pprof(self.export("pprof", "--exact").read_bytes())
        path = self.folder / "fitted"
        finished = sonde("export", self.recording, "--format", "pprof", "-o", path)
        self.assertIn(f"note: {len(whole.samples)} stacks were merged", finished.stderr)
        fitted = self.assert_accepted(path, MEMORY, ("space", "bytes"))
        (own, cumulative), (whole_own, whole_cumulative) = fitted.figures(), whole.figures()
        self.assertEqual(whole_own, self.allocated("bytes"))
        self.assertEqual(own, whole_own)
        for name, amount in whole_cumulative.items():
            self.assertAlmostEqual(cumulative[name], amount, delta=own.total() * 0.03, msg=name)
        return whole

    def test_too_many_stacks(self):
        self.assertGreater(len(self.assert_fitted(1).samples), MOST_SAMPLES)

    def test_too_many_bytes(self):
        self.assertGreater(len(self.assert_fitted(220).data), MOST_BYTES)
