"""`go tool pprof` reads our pprof files."""

import re
from collections import Counter

from tests.export.recordings import ZONES, ExportCase, run, whole_number
from tests.support import HAS_JIT

ROW = re.compile(r"^ *(\d+\w*) +\S+% +\S+% +(\d+\w*) +\S+%  ", re.M)


def pprof(path, *options):
    return run("go", "tool", "pprof", "-nodefraction=0", *options, path)


def top(path, *options):
    """The flat and the cumulative column, by name."""
    _, *fields = ROW.split(pprof(path, "-top", *options))
    own, cumulative = Counter(), Counter()
    for flat, total, label in zip(fields[::3], fields[1::3], fields[2::3]):
        name = re.sub(r"( \((partial-)?inline\))?\n\Z", "", label)
        own[name] += whole_number(flat)
        cumulative[name] += whole_number(total)
    return +own, +cumulative


class Pprof(ExportCase):
    def test_time(self):
        self.record_mixed()
        path = self.export("pprof")
        self.assertEqual(path.read_bytes()[:2], b"\x1f\x8b")
        self.assertIn("Type: cpu\n", pprof(path, "-top"))
        own, cumulative = top(path, "-unit=ns")
        self.assert_times(own, cumulative)
        is_inlined = re.search(r" stir \(inline\)\n +churn\n +main\n", pprof(path, "-traces"))
        self.assertEqual(bool(is_inlined), HAS_JIT)

        samples = top(path, "-sample_index=samples")[0]
        self.assertEqual(samples, self.own("samples"))
        self.assertEqual(sum(samples.values()), self.table().samples)
        self.assertEqual(top(path, "-unit=ns", "-lines")[0]["stir mixed.scm:27"], own["stir"])

        self.assertEqual(set(self.model["zones"]), ZONES)
        for key, value in [*(("zone", zone) for zone in ZONES), ("activity", "gc")]:
            wanted = self.model["zones"].index(value) if key == "zone" else value
            expected = sum(s["nanoseconds"] for s in self.model["samples"] if s[key] == wanted)
            focused = top(path, "-unit=ns", f"-tagfocus={key}=^{value}$")[0]
            self.assertEqual(sum(focused.values()), expected, value)

    def test_allocation(self):
        self.record("profile", "--mode", "alloc", "mixed.scm", "3")
        path = self.export("pprof")
        self.assertIn("Type: alloc_space\n", pprof(path, "-top"))
        own = top(path, "-unit=B")[0]
        self.assertEqual(own, self.allocated("bytes"))
        self.assertEqual(own.most_common(1)[0][0], "hoard")
        self.assertEqual(top(path, "-sample_index=alloc_objects")[0], self.allocated("objects"))

    def test_wall_time(self):
        self.record("profile", "--mode", "wall", "mixed.scm", "3")
        path = self.export("pprof")
        self.assertIn("Type: wall\n", pprof(path, "-top"))
        self.assertEqual(top(path, "-unit=ns")[0], self.own())
