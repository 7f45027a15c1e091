"""`sonde decode`."""

import json
import os
import re
import stat
import unittest

from tests.profile.reports import PROGRAMS, Report, sonde
from tests.support import needs_jit, new_folder

UNIT_FILES = ["bytecode.txt", "contour.txt", "exits.txt", "ir.txt", "mcode.txt", "name.txt"]


class Decode(unittest.TestCase):
    def setUp(self):
        self.folder = new_folder(self)
        self.out = self.folder / "out"

    def record(self, program, *flags):
        """The source is gone by the time of decoding."""
        source = self.folder / "main.scm"
        source.write_text(program)
        finished = sonde("profile", *flags, "-o", "run.sonde", "main.scm", cwd=self.folder)
        self.assertEqual(finished.returncode, 0, finished.stderr)
        source.unlink()

    def decode(self, status=0, **options):
        finished = sonde("decode", "run.sonde", "out", cwd=self.folder, **options)
        self.assertEqual((finished.returncode, finished.stdout), (status, ""), finished.stderr)
        return finished.stderr

    def read(self, path):
        return (self.out / path).read_text()

    def names(self, path):
        return sorted(entry.name for entry in (self.out / path).iterdir())

    def unit(self, name):
        return min(path.parent for path in self.out.glob("units/*/name.txt")
                   if path.read_text().startswith(name + "  "))

    @needs_jit
    def test_the_tree(self):
        self.record((PROGRAMS / "native.scm").read_text() + "(main)")
        self.assertEqual(self.decode(umask=0), "")
        self.assertEqual(self.names("profile"), ["bignums.txt", "default.txt", "floats.txt"])
        totals = [re.search(r": (\d+) samples", path.read_text())[1]
                  for path in self.out.glob("profile/*")]
        self.assertEqual(sum(map(int, totals)), Report(self.read("summary.txt")).samples)
        self.assertNotIn("multiply", self.read("profile/floats.txt"))

        unit = self.unit("loop in run")
        self.assertRegex(self.read("profile/floats.txt"), rf" {unit.name} +0  live +loop in run")
        self.assertEqual(self.names(unit), UNIT_FILES)
        self.assertIn("loop in run  main.scm:6:3\n  heavy  called at main.scm:6:28\n",
                      self.read(unit / "contour.txt"))
        self.assertRegex(self.read(unit / "bytecode.txt"),
                         r"(?s)^Bytecode of run .*\nInlined bytecode of heavy .* sqrt ")
        self.assertRegex(self.read(unit / "ir.txt"), r"= float-sqrt v\d+ +; main.scm:4:3\n")
        self.assertRegex(self.read(unit / "mcode.txt"), r"main.scm:4 in heavy: \(sqrt [^;]*sqrtsd")

        unit = self.unit("step")
        exit = re.search(rf"deoptimised +{unit.name} +(\d+) +1  step  main.scm:10:1: "
                         r"`x` at main.scm:10:18 was a fixnum, then a float\n",
                         self.read("aborts.txt"))[1]
        self.assertRegex(self.read(unit / "exits.txt"), rf"(?m)^ +{exit}  \w+  if `x` at")
        self.assertNotIn("compiled", self.read("aborts.txt"))
        self.assertIn("it guessed wrong", self.read("log.txt"))
        modes = {stat.S_IMODE(path.stat().st_mode) for path in [self.out, *self.out.rglob("*")]}
        self.assertEqual(modes, {0o600, 0o700})

    @needs_jit
    @needs_jit
    def test_a_large_program_lists_its_hot_code_or_all(self):
        count = 100
        body = " ".join(f"(vector-set! v {i} (+ x (vector-ref v {i})))" for i in range(40))
        program = "".join(f"(define (cold{i} v x) {body}) (cold{i} (make-vector 40 0) 1)"
                          for i in range(count))
        program += """(define (hot until)
                        (do ((i 0 (+ i 1))) ((= i 1000000)))
                        (if (< (get-internal-run-time) until) (hot until)))
                      (apply hot (list (+ (* 5/4 (get-internal-run-time)) 50000000)))"""
        for flags in [], ["--all-code"]:
            self.record(program, "--jit=eager", *flags)
            text = sonde("query", "run.sonde", "(units (> bytes 0))", "--json", cwd=self.folder)
            names = {unit["procedure"] for unit in json.loads(text.stdout)}
            self.assertIn("hot", names)
            self.assertEqual(sum(name.startswith("cold") for name in names) == count, bool(flags))

    @needs_jit
    def test_a_refusal_is_an_abort(self):
        self.record("(define (f) 1) (f)", "--jit=eager", "--jit-units=0")
        self.decode()
        self.assertRegex(self.read("aborts.txt"),
                         r"refused +- +- +-  f  main.scm:1:1: --jit-units is reached\n")

    def test_names_of_zones_stay_in_the_folder_and_apart(self):
        zones = ["../../up", "/tmp/root", "..", ".", "", "a/b", "a%2Fb", "-rf", "été", "x\\ny",
                 "n" * 300 + "1", "n" * 300 + "2"]
        self.record("(use-modules (sonde profile))"
                    + "".join(f"(with-zone '|{zone}| (make-vector 100000))" for zone in zones))
        self.decode()
        self.assertEqual(sorted(os.listdir(self.folder)), ["out", "run.sonde"])
        self.assertEqual(len(self.names("profile")), len(zones) + 1)
        self.assertLessEqual({"%2E.%2F..%2Fup.txt", "%.txt", "a%2Fb.txt", "a%252Fb.txt",
                              "%2Drf.txt", "été.txt", "x%0Ay.txt"}, set(self.names("profile")))
        self.assertIn("\nZone a/b: ", self.read("profile/a%2Fb.txt"))

    def test_what_is_in_the_folder_stays(self):
        self.record("1")
        self.out.mkdir()
        (self.out / "notes").write_text("mine")
        self.decode()
        (self.out / "aborts.txt").write_text("edited")
        self.assertIn("cannot decode into out: it already has summary.txt", self.decode(1))
        self.assertEqual([self.read("notes"), self.read("aborts.txt")], ["mine", "edited"])

    def test_no_link_is_followed(self):
        self.record("1")
        elsewhere = self.folder / "elsewhere"
        elsewhere.mkdir()
        self.out.mkdir()
        for name, target in (("units", elsewhere), ("aborts.txt", elsewhere / "dangling")):
            (self.out / name).symlink_to(target)
            self.assertIn(f"it already has {name}", self.decode(1))
            self.assertEqual((self.names("."), os.listdir(elsewhere)), ([name], []))
            (self.out / name).unlink()

    def test_a_file_is_no_folder(self):
        self.record("1")
        self.out.write_text("mine")
        self.assertIn("cannot decode into out: Not a directory", self.decode(1))

    def test_what_is_no_recording_makes_no_folder(self):
        (self.folder / "run.sonde").write_text("(display 1)")
        self.assertIn("run.sonde", self.decode(1))
        self.assertFalse(self.out.exists())

    def test_a_part_is_marked_as_one(self):
        self.record("(do ((i 0 (+ i 1))) ((= i 100000)))")
        recording = self.folder / "run.sonde"
        recording.write_bytes(recording.read_bytes()[:-3])
        self.assertIn("run.sonde is partial", self.decode())
        self.assertRegex(self.read("summary.txt"), "(?i)partial|part of the recording")
