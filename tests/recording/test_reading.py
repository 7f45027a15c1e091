"""Reading recordings that are old, new, cut or wrong. tests/unit/recording.c tries every byte.

SONDE_MUTATIONS=N tries that many wrong files with right checksums, and not just a few.
"""

import os
import random
import re
import resource
import shutil
import unittest
import zlib

from tests.recording.common import PROFILE, TRACE, InFolder
from tools.recording import (HEADER, KINDS, MAGIC, column, fields, frames, message, recording,
                             records, varint)

MUTATIONS = int(os.environ.get("SONDE_MUTATIONS", "4"))
WHOLE = PROFILE.read_bytes()
RECORDS = list(records(WHOLE))
START = RECORDS[0]
END = (KINDS["progress"], message([(7, 1)]))


def packed(*numbers):
    return b"".join(map(varint, numbers))


def record(kind, *items):
    return KINDS[kind], message(items)


def mutated(data, dice):
    """Changes one number, text or field somewhere in a message."""
    def number(old):
        return dice.choice([0, 1, old + 1, old + 2, max(old - 1, 0), old * 2 % 2**64, 1000, 2**27,
                            2**31, 2**32 - 1, 2**49, 2**59, 2**64 - 1])
    try:
        items = fields(data) if dice.random() < 0.9 else []
    except (ValueError, IndexError):
        items = []
    if not items:
        numbers = column(data + b"\0")[:-1] or [0]
        at = dice.randrange(len(numbers))
        numbers[at] = number(numbers[at]) % 2**64
        return dice.choice([packed(*numbers)] * 6 + [b"", b"\x1b[2J\xff\n../"])
    at = dice.randrange(len(items))
    key, value = items[at]
    changed = number(value) % 2**64 if isinstance(value, int) else mutated(value, dice)
    items[at:at + 1] = dice.choice([[(key, changed)]] * 8 + [[], [(key, value)] * 2])
    return message(items)


class Reading(InFolder):
    def choices(self, command, flag):
        complaint = self.sonde(command, "x", flag, "?", status=2).stderr
        return re.split(", | or ", re.search("expected (.*), got", complaint)[1])

    def commands(self):
        """Every way to read the file x.sonde."""
        return [*(["report", "x.sonde", "--view", view]
                  for view in self.choices("report", "--view")),
                *(["export", "x.sonde", "--format", name, "-o", "out"]
                  for name in self.choices("export", "--format") if name != "heapsnapshot"),
                *(["query", "x.sonde", f"({subject})"]
                  for subject in ["samples", "procedures", "units", "calls"]),
                ["report", "x.sonde", "--diff", PROFILE], ["report", PROFILE, "--diff", "x.sonde"],
                ["decode", "x.sonde", "tree"], ["view", "x.sonde", "-o", "out"]]

    def partial(self, data):
        return self.model(self.write("x.sonde", data))["run"]["partial"]

    def test_version_1_still_reads(self):
        for path, view in [(PROFILE, "flat"), (TRACE, "trace")]:
            done = self.sonde("report", path, "--view", view)
            without_findings = done.stdout.split("* ")[0] if view == "flat" else done.stdout
            self.assertEqual((without_findings, done.stderr),
                             (path.with_suffix(".txt").read_text(encoding="utf-8"), ""))
        model = self.model(PROFILE)
        self.assertEqual([name for name, part in model.items() if not part], ["events"])
        self.assertIn("(define (größe x) (* x 2))\n", model["sources"][0]["text"])

    def test_what_is_no_recording_is_refused_by_every_command(self):
        newer = MAGIC + (2).to_bytes(4, "little") + WHOLE[len(HEADER):]
        commands = [["report"], ["top"], ["export", "--format=json"], ["view", "-o", "out"]]
        for data, cause in [(b"(display 1)\n", "it is not a recording"),
                            (newer, "it is a recording of version 2, and this Sonde reads"),
                            (WHOLE.replace(b"\r\n", b"\n"), "copied as text"),
                            (HEADER + b"\xff" * 9, "no possible length")]:
            for command in commands:
                done = self.sonde(*command, self.write("x.sonde", data), status=1)
                self.assertRegex(done.stderr, f"^sonde: cannot read x.sonde: .*{cause}.*\n$")
        (self.folder / "empty").mkdir()
        for path, cause in [("none", "No such file"), ("empty", "a folder with no file named"),
                            ("/dev/zero", "not a recording"), ("/dev/null", "it is empty"),
                            (self.write("x", HEADER[:5]), "cut short")]:
            self.assertIn(cause, self.sonde("report", path, status=1).stderr)
        self.assertFalse((self.folder / "out").exists())

    def test_every_command_warns_of_a_cut(self):
        self.write("x.sonde", WHOLE[:-1])
        for command in self.commands():
            self.assertRegex(self.sonde(*command).stderr,
                             "^sonde: warning: x.sonde is partial: it is cut short; ")

    def test_unknown_records_and_fields_are_skipped(self):
        unknown = message([(99, b"new"), (100, 7)])
        extended = recording(added for kind, content in RECORDS
                             for added in [(77, unknown), (kind, content + unknown)])
        unchecked = varint(len(unknown)) + unknown
        for data in [extended, HEADER + unchecked + WHOLE[len(HEADER):] + unchecked]:
            self.assertEqual(self.model(self.write("x.sonde", data)), self.model(PROFILE))

    def test_unknown_values_of_enums_are_read_as_the_specification_says(self):
        start = record("start", (3, 99), (4, 997), (5, 99))
        procedure = record("procedures", (1, message([(1, 99), (2, b"f"), (3, b"f")])))
        location = record("locations", (1, message([(1, 5), (4, 99)])))
        log = record("jit_log", (1, message([(2, 99), (3, 5)])))
        model = self.model(self.write("x.sonde", recording([start, procedure, location, log, END])))
        self.assertEqual([model["run"][key] for key in ["partial", "mode", "clock"]],
                         [None, "cpu", "task clock"])
        self.assertEqual([model["procedures"][5]["kind"], model["locations"][5]["tier"],
                          model["jit_log"]], ["user", "interpreter", []])

    def test_a_lost_record_and_what_follows_the_end_are_noticed(self):
        ends = [end for _, end in frames(WHOLE)]
        self.assertIn(f"the record at byte {ends[1]} is damaged: its checksum is wrong",
                      self.partial(WHOLE[:ends[1]] + WHOLE[ends[2]:]))
        self.assertIn("no possible length", self.partial(WHOLE[:ends[1]] + bytes(4096)))
        self.assertIsNotNone(self.partial(WHOLE + WHOLE))
        self.assertIn("stray bytes", self.partial(WHOLE + b"\n"))

    def test_each_promise_of_the_model_is_checked(self):
        stack = record("contexts", (1, packed(1)), (2, packed(0)))
        details = message([(key, packed(0)) for key in [1, 2, 3, 4]])
        bomb = message([(99, bytes(1 << 20))])

        def sample(gap=2, context=1, detail=0):
            return record("samples", (1, packed(gap)), (2, packed(2)), (3, packed(1)),
                          (4, packed(context)), (5, packed(detail)), (6, details))

        def entry(kind, *items):
            return record(kind, (1, message(items)))

        self.assertIsNone(self.partial(recording([START, stack, sample(), END])))
        absent = "something that is not in the file"
        for wrong, cause in [
                ([START], "a second run"),
                ([END], "after the end"),
                ([sample(context=2)], absent),
                ([sample(context=0)], "no stack"),
                ([sample(detail=1)], absent),
                ([sample(gap=20), sample()], "out of order"),
                ([sample(gap=2**62)], "too large"),
                ([record("contexts", (1, packed(0)), (2, packed(0)))], absent),
                ([record("contexts", (1, packed(1, 1)), (2, packed(0)))], "differ in length"),
                ([entry("locations", (1, 5))], absent),
                ([entry("procedures", (5, message([(1, 1), (2, 1), (3, 1)])))], absent),
                ([record("source", (3, b"a\r\n"))], "ends wrongly"),
                ([entry("units", (1, 1))] * 2, "one number"),
                ([entry("units", (1, 1), (6, message([(1, 2)])))], "no tree"),
                ([entry("jit_log", (2, 2), (4, 1)), entry("units", (1, 1))], "lacks an exit"),
                ([entry("units", (1, 1)), entry("jit_log", (2, 2), (4, 1))], absent),
                ([record("compressed", (1, len(bomb)), (2, zlib.compress(bomb)))], "be parsed")]:
            self.assertIn(cause, self.partial(recording([START, stack, *wrong, END])))

    def test_text_that_is_not_utf8_is_mended(self):
        data = recording([START, record("zones", (1, b"a\xffb")), END])
        self.assertEqual(self.model(self.write("x.sonde", data))["zones"], ["default", "a\ufffdb"])

    def test_memory_is_held_to_the_heap_limit(self):
        count = 20000
        events = [record("trace_events", (1, bytes(count)), (2, b"\3" * count), (3, bytes(count)),
                         (4, bytes(count)), *[(5, b"(loop)")] * count)]
        self.write("x.sonde", recording([START, *events * 4, END]))
        self.assertEqual(self.sonde("report", "x.sonde").stderr, "")
        self.assertIn("more memory than the heap limit; raise --heap-limit",
                      self.sonde("report", "x.sonde", "--heap-limit=1M").stderr)

    def test_samples_past_the_heap_limit_are_thinned_and_keep_their_sums(self):
        count, times = 10000, 12
        details = message([(key, packed(0)) for key in [1, 2, 3, 4]])
        samples = [record("samples", (1, packed(2000 * count * i) + bytes(count - 1)),
                          (2, packed(2000) + bytes(count - 1)), (3, b"\1" * count),
                          (4, b"\1" * count), (5, b"\0" + b"\1" * (count - 1)), (6, details))
                   for i in range(times)]
        stack = record("contexts", (1, packed(1)), (2, packed(0)))
        done = self.sonde("report", "--heap-limit=2M",
                          self.write("x.sonde", recording([START, stack, *samples, END])))
        self.assertIn("Sample count: 120000\nTotal time: 120.00 seconds", done.stdout)
        self.assertEqual(done.stderr, "")

    def test_no_command_fails_on_a_wrong_file_with_right_checksums(self):
        def limit_time():
            resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

        commands = self.commands()
        for seed in range(MUTATIONS):
            dice = random.Random(seed)
            contents = list(records([PROFILE, TRACE][seed % 3 // 2].read_bytes()))
            # A change that the reader refuses only cuts the file, so keep those that it takes.
            for _ in range(8):
                changed = list(contents)
                at = dice.randrange(len(changed))
                changed[at] = changed[at][0], mutated(changed[at][1], dice)
                if not self.sonde("query", self.write("x.sonde", recording(changed)), "(units)",
                                  status=None).stderr:
                    contents = changed
            self.write("x.sonde", recording(contents))
            shutil.rmtree(self.folder / "tree", ignore_errors=True)
            for command in commands:
                done = self.sonde(*command, status=None, preexec_fn=limit_time)
                self.assertIn(done.returncode, [0, 1, 2], (seed, command, done.stderr))
                self.assertNotRegex(done.stderr, "Sanitizer|runtime error", (seed, command))
                self.assertNotIn("\x1b", done.stdout, (seed, command))


if __name__ == "__main__":
    unittest.main()
