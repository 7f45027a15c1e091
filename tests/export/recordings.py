"""Recordings to export, and what Sonde's own table says of them."""

import json
import re
import subprocess
import unittest
from collections import Counter
from pathlib import Path

from tests.profile.reports import Report
from tests.support import new_folder, run_sonde

HERE = Path(__file__).resolve().parent
PROGRAMS = HERE / "programs"

# The names in mixed.scm, and how each is spelt in a format that is lines of text.
AWKWARD = {
    "semi;colon": "|semi;colon|",
    "<point>-x": "<point>-x",
    'say "hi" & \\ <script>': '|say "hi" & \\\\ <script>|',
    "step 2": "|step 2|",
    "two\nlines": "|two\\nlines|",
    "größe-λ": "größe-λ",
    "(1) first": "|(1) first|",
}
ZONES = {"default", 're;cur "sion"', "heap"}

# The calls of jumps.scm, each with those that it makes. `outer` and `inner` are entered twice.
JUMPS = [
    ["fibo", ["fibo", ["fibo"], ["fibo"]], ["fibo"]],
    ["spin"], ["spin"], ["spin"],
    ['a;b <"é">\n2'],
    ["escaper", ["dive", ["leave"]], ["spin"]],
    ["catcher", ["fail"], ["spin"]],
    ["twice", ["outer", ["inner", ["keep!"]]], ["resume"], ["outer", ["inner"]]],
    ["quit"],
]


def run(*command, **options):
    """The output of a command that must succeed in silence."""
    finished = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert (finished.returncode, finished.stderr) == (0, ""), finished
    return finished.stdout


def sonde(*arguments):
    return run_sonde(*arguments, cwd=PROGRAMS)


def in_lines(name):
    return AWKWARD.get(name, name)


def in_folded(name):
    return in_lines(name).replace(";", "；")


def place_of(procedure):
    position = procedure["position"]
    return procedure["file"] and f"{procedure['file']}:{position['line']}:{position['column']}"


def walk(spans):
    """Each span of a reader's tree, with the names of those around it."""
    pending = [(span, ()) for span in spans]
    while pending:
        span, around = pending.pop()
        yield span, around
        pending += [(child, (*around, span["name"])) for child in span["children"]]


def figures_of(spans):
    """The self and the cumulative amount of each name in a tree of spans."""
    own, cumulative = Counter(), Counter()
    for span, around in walk(spans):
        own[span["name"]] += span["amount"] - sum(child["amount"] for child in span["children"])
        cumulative[span["name"]] += 0 if span["name"] in around else span["amount"]
    return +own, +cumulative


def shape_of(spans):
    return [[span["name"], *shape_of(span["children"])] for span in spans]


class ExportCase(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.folder = new_folder(self)
        self.recording = self.folder / "run.sonde"

    def record(self, command, *arguments):
        finished = sonde(command, "-o", self.recording, *arguments)
        self.assertEqual(finished.returncode, 0, finished.stderr)
        self.model = json.loads(self.export("json").read_text())

    def record_mixed(self, *options):
        """Runs mixed.scm for long enough that each of its procedures is sampled."""
        for rounds in (10, 40, 160):
            self.record("profile", "--hz", "5000", *options, "mixed.scm", str(rounds))
            seen = Counter(p["name"] for p in self.model["procedures"] if p["self"]["samples"])
            if seen.keys() >= {*AWKWARD, "stir", "hoard", "fibo"} and seen["iter"] == 2:
                return
        self.fail(f"only these were sampled: {seen}")

    def export(self, format, *options):
        path = self.folder / f"run.{format}"
        finished = sonde("export", self.recording, "--format", format, "-o", path, *options)
        self.assertEqual((finished.returncode, finished.stdout, finished.stderr), (0, "", ""))
        return path

    def names(self, spell=str):
        """What each procedure is to be called."""
        uses = Counter(procedure["name"] for procedure in self.model["procedures"])
        return [
            spell(p["name"]) + (f"@{place_of(p)}" if p["file"] and (
                uses[p["name"]] > 1 or p["name"] == "lambda") else "")
            for p in self.model["procedures"]
        ]

    def by_name(self, figure, spell=str):
        return +Counter(dict(zip(self.names(spell), map(figure, self.model["procedures"]))))

    def own(self, key="nanoseconds", spell=str):
        return self.by_name(lambda procedure: procedure["self"][key], spell)

    def cumulative(self, spell=str):
        return self.by_name(lambda procedure: procedure["cumulative_nanoseconds"], spell)

    def allocated(self, key, spell=str):
        sums, names = Counter(), self.names(spell)
        for allocation in self.model["allocations"]:
            context = self.model["contexts"][allocation["context"]]
            sums[names[context["procedure"]]] += allocation[key]
        return +sums

    def table(self):
        return Report(sonde("report", self.recording, "--view", "flat").stdout)

    def assert_times(self, own, cumulative, spell=str):
        """A reader's nanoseconds are those of the model, and those of the printed table."""
        self.assertEqual(own, self.own(spell=spell))
        self.assertEqual(cumulative, self.cumulative(spell))
        table = self.table()
        total = sum(own.values())
        self.assertAlmostEqual(total / 1e9, table.total, delta=0.0051)
        names = {(in_lines(p["name"]), place_of(p) or "<built-in>"): name
                 for p, name in zip(self.model["procedures"], self.names(spell))}
        self.assertEqual({names[row.name, row.place] for row in table.rows}, set(cumulative))
        for row in table.rows:
            name = names[row.name, row.place]
            self.assertAlmostEqual(100 * own[name] / total, row.percent, delta=0.0051)
            self.assertAlmostEqual(cumulative[name] / 1e9, row.cumulative, delta=0.0051)


def whole_number(text):
    return int(re.sub(r"\D", "", text) or 0)
