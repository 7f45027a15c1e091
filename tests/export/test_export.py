"""`sonde export` as a command, and the JSON of the whole model."""

import gzip
import json
import re
import subprocess
from collections import Counter

from tests.export.recordings import AWKWARD, HERE, PROGRAMS, ExportCase, sonde
from tests.support import SONDE

FORMATS = ["pprof", "speedscope", "folded", "chrome", "callgrind", "json"]
ARRAYS = {"procedure": "procedures", "location": "locations", "context": "contexts",
          "parent": "contexts", "zone": "zones", "source": "sources", "clause": "clauses"}


def fields(value):
    """Each key and its value, at any depth."""
    if isinstance(value, dict):
        yield from value.items()
        value = list(value.values())
    for inner in value if isinstance(value, list) else []:
        yield from fields(inner)


class Model(ExportCase):
    def assert_documented_and_in_range(self):
        manual = (HERE.parents[1] / "docs" / "exports.md").read_text().partition("\n## json\n")[2]
        self.assertLessEqual({key for key, _ in fields(self.model)},
                             set(re.findall(r'[`"](\w+)[`"]', manual)))
        for key, value in fields(self.model):
            if key in ARRAYS and value is not None:
                self.assertIn(value, range(len(self.model[ARRAYS[key]])), key)

    def test_a_profile(self):
        self.record_mixed()
        self.assert_documented_and_in_range()
        self.assert_times(self.own(), self.cumulative())
        total = self.model["run"]["total"]
        self.assertEqual(sum(sample["count"] for sample in self.model["samples"]), total["samples"])
        self.assertEqual(total["samples"], self.table().samples)
        self.assertLessEqual(set(AWKWARD), {p["name"] for p in self.model["procedures"]})
        self.assertEqual(self.model["sources"],
                         [{"name": "mixed.scm", "text": (PROGRAMS / "mixed.scm").read_text()}])

    def test_a_trace(self):
        self.record("trace", "jumps.scm")
        self.assert_documented_and_in_range()
        self.assertEqual(
            [(e["kind"], e["depth"], e["text"]) for e in self.model["events"][10:14]],
            [("call", 0, "(spin 2)"), ("tail-call", 0, "(spin 1)"), ("tail-call", 0, "(spin 0)"),
             ("return", 0, "done")])

    def test_a_dash_is_standard_output(self):
        self.record("trace", "jumps.scm")
        finished = sonde("export", self.recording, "--format", "json", "-o", "-")
        self.assertEqual(json.loads(finished.stdout), self.model)

    def test_how_each_call_ends(self):
        self.record("trace", "jumps.scm")
        events = json.loads(self.export("chrome").read_text())["traceEvents"]
        endings = Counter((event["name"], event["args"]["ended-by"])
                          for event in events if "ended-by" in event["args"])
        self.assertEqual(endings, {
            ("spin", "tail-call"): 2, ("leave", "escape"): 1, ("dive", "escape"): 1,
            ("fail", "raise"): 1, ("resume", "re-entry"): 1, ("quit", "end of trace"): 1})


class Command(ExportCase):
    def record_text(self, command, text, *options, name="program.scm"):
        (self.folder / name).write_text(text)
        self.record(command, *options, self.folder / name)

    def refusal(self, status, *options):
        kept = self.folder / "kept"
        kept.write_text("as it was")
        finished = sonde("export", self.recording, "-o", kept, *options)
        self.assertEqual((finished.returncode, finished.stdout), (status, ""), finished.stderr)
        self.assertEqual(kept.read_text(), "as it was")
        return finished.stderr

    def test_wrong_command_lines(self):
        self.record("trace", "jumps.scm")
        self.assertIn("needs --format, which takes pprof, speedscope", self.refusal(2))
        self.assertIn("heapsnapshot or json", self.refusal(2, "--format", "svg"))
        self.assertIn("--measure does not apply",
                      self.refusal(2, "--format", "json", "--measure", "time"))

    def test_nothing_to_show(self):
        self.record("trace", "jumps.scm")
        for format in ["pprof", "folded", "callgrind"]:
            self.assertIn(f"nothing for --format {format}: it is a call trace",
                          self.refusal(1, "--format", format))
        self.assertIn("nothing for --measure bytes",
                      self.refusal(1, "--format", "speedscope", "--measure", "bytes"))
        self.record_text("trace", "1")
        self.assertIn("no call was traced", self.refusal(1, "--format", "chrome"))
        self.record_text("profile", "1", "--hz", "1")
        self.assertIn("too short to sample", self.refusal(1, "--format", "folded"))

    def test_bytes_do_not_stand_in_for_time(self):
        self.record_text("profile", "(make-vector 100000 0)", "--hz", "1")
        self.assertIn("too short to sample", self.refusal(1, "--format", "folded"))
        self.assertIn("make-vector", self.export("folded", "--measure", "bytes").read_text())

    def test_the_recording_is_never_written_over(self):
        self.record("trace", "jumps.scm")
        before = self.recording.read_bytes()
        finished = sonde("export", self.recording, "--format", "json", "-o", self.recording)
        self.assertEqual((finished.returncode, self.recording.read_bytes()), (1, before))

    def test_standard_output_and_a_full_disk(self):
        self.record("profile", "--hz", "5000", "mixed.scm", "2")
        for format in FORMATS:
            command = [SONDE, "export", self.recording, "--format", format]
            path = self.export(format)
            self.assertEqual(subprocess.check_output(command), path.read_bytes())
            self.assertEqual(path.stat().st_mode & 0o077, 0)
            finished = sonde(*command[1:], "-o", "/dev/full")
            self.assertEqual(finished.returncode, 1)
            self.assertIn("No space left on device", finished.stderr)

    def test_a_recording_that_is_cut_short(self):
        self.record("profile", "--hz", "5000", "mixed.scm", "2")
        self.recording.write_bytes(self.recording.read_bytes()[:-1])
        for format in FORMATS:
            path = self.folder / format
            finished = sonde("export", self.recording, "--format", format, "-o", path)
            self.assertEqual(finished.returncode, 0)
            self.assertIn("is partial", finished.stderr)
            written = (gzip.open if format == "pprof" else open)(path, "rb")
            with written:
                self.assertEqual(bool(re.search(rb'(?i)partial(\)|: |":")', written.read())),
                                 format != "folded", format)

    def test_names_that_the_spelling_would_merge(self):
        busy = "(define ({} n) (do ((i 0 (+ i 1))) ((= i n) n)))\n"
        names = ["|a ;b|", "|a ；b|", "||"]
        text = "".join(map(busy.format, names)) + "".join(f"({n} 20000000)" for n in names)
        self.record_text("profile", text, "--hz", "5000", name="a;b\n\udcff.scm")
        lines = self.export("folded").read_text().splitlines()
        leaves = {line.rpartition(" ")[0] for line in lines}
        place = f"{self.folder}/a；b\ufffd?.scm"
        self.assertLessEqual({f"|a ；b|@{place}:1:1", f"|a ；b|@{place}:2:1", "||"}, leaves)

    def test_memory_does_not_grow_with_the_events(self):
        self.record_text("trace", "(define (f n) (if (> n 0) (f (- n 1)))) (f 100000)")
        for format in ["chrome", "speedscope", "json"]:
            finished = sonde("--heap-limit=4M", "export", self.recording, "--format", format)
            self.assertEqual((finished.returncode, finished.stderr), (0, ""))
            self.assertGreater(finished.stdout.count("\n"), 100000)
