"""The comparison of examples passes what varies from run to run, and nothing else."""

import unittest

from tests.docs.matching import exact_faults, loose_faults, unweighed_faults

TABLE = """\
time   seconds   calls  procedure
 61.72      0.20   40000  distance  orders.scm:12:1
 30.40      0.10       -  member    <built-in>
  4.04      0.01       -  iota      <built-in>
Sample count: 257
$1 = 42""".split("\n")


def changed(old, new):
    assert any(old in line for line in TABLE)
    return [line.replace(old, new) for line in TABLE]


class Loose(unittest.TestCase):
    def test_durations_may_differ_but_not_the_call(self):
        shown = [" 203.10 ms  $1 = (handle 4242)  ; 0 in GC, 241.00 µs off the CPU"]
        self.assertEqual(loose_faults(shown, ["    1.20 s  $1 = (handle 4242)"]), [])
        self.assertNotEqual(loose_faults(shown, ["    1.20 s  $1 = (handle 7)"]), [])

    def test_what_may_differ(self):
        for printed in (changed("61.72      0.20", "48.01  1.75"), changed("257", "64"),
                        changed("iota", "list"), TABLE[::-1], TABLE + ["System time: 0.10"]):
            self.assertEqual(loose_faults(TABLE, printed), [])

    def test_shares_that_depend_on_the_processor(self):
        self.assertEqual(unweighed_faults(TABLE, changed("61.72", "11.72")), [])
        self.assertEqual(len(unweighed_faults(TABLE, changed("distance", "nearest"))), 1)

    def test_what_may_not(self):
        for old, new in [("61.72", "11.72"), ("40000", "300"), ("distance", "nearest"),
                         (":12:1", ":13:1"), ("calls", "bytes"), ("count", "rate"), ("42", "43")]:
            self.assertEqual(len(loose_faults(TABLE, changed(old, new))), 1, new)

    def test_a_small_row_with_a_large_count_must_be_there(self):
        rows = ["  0.10  40000  correct", "  0.70  40000  nearest"]
        self.assertEqual(len(loose_faults(rows, [rows[0], "  0.70  250  nearest"])), 1)

    def test_most_rows_must_be_there_however_small(self):
        rows = [f"  9.00  12  orders.scm:{line}" for line in (13, 19, 20)]
        self.assertEqual(loose_faults(rows, rows[:2]), [])
        self.assertEqual(len(loose_faults(rows, rows[:1])), 2)


class Exact(unittest.TestCase):
    def test_addresses_and_elisions_alone_are_free(self):
        shown = ["#<pointer 0x55d1c43d6030>", "...", "end 1"]
        self.assertEqual(exact_faults(shown, ["#<pointer 0x7fcb6eec7178>", "a", "b", "end 1"]), [])
        for printed in [shown[0], "a", "end 2"], [shown[0], "end 1"], shown + ["more"], []:
            self.assertNotEqual(exact_faults(shown, printed), [])
