"""A fork through the foreign interface leaves each process its own code, clocks and files."""

import os
import re
import unittest
from pathlib import Path

from tests.process.common import ALL_MODES, WithProcess
from tests.recording.common import seconds_under
from tests.support import needs_jit


def forking(before, child, parent):
    """The parent runs its part once the child has ended, and ends with the child's status."""
    return f"""
        (define (spin n) (if (> n 0) (spin (- n 1)) 0))
        (define (work)
          (do ((end (+ (get-internal-run-time) 100000000))) ((> (get-internal-run-time) end))
            (spin 100000)))
        (define (early) (work) 1) (define (in-child) (work) 2) (define (in-parent) (work) 3)
        (define status (make-bytevector 4 0))
        {before}
        (define child ((libc "fork" int)))
        (when (= child 0) {child} (exit 0))
        ((libc "waitpid" int int '* int) child (bytevector->pointer status) 0)
        {parent}
        (exit (equal? status #u8(0 0 0 0)))"""


WORKING = forking("(early)", "(in-child)", "(in-parent)")


def workers(model):
    return [name for name in ("early", "in-child", "in-parent") if seconds_under(model, name) > 0]


class Fork(WithProcess):
    def test_each_runs_its_own_code(self):
        # The child compiles its procedure after the parent has compiled one, and before that runs
        # again.
        program = """
            (define ends (make-bytevector 8 0))
            ((libc "pipe" int '*) (bytevector->pointer ends))
            (define (transfer name end)
              ((libc name ssize_t int '* size_t) (bytevector-u8-ref ends end)
                                                 (string->pointer "x") 1))
            (define (sum f) (do ((i 0 (+ i 1)) (total 0 (+ total (f i)))) ((= i 2000) total)))
            (define (double x) (* x 2))
            (define (negate x) (- x))
            (define child ((libc "fork" int)))
            (when (= child 0)
              (transfer "read" 0) (display (sum negate)) (newline) (exit 0))
            (sum double)
            (transfer "write" 4)
            ((libc "waitpid" int int '* int) child %null-pointer 0)
            (display (list (sum double) (double 4)))"""
        for mode, options in ALL_MODES.items():
            with self.subTest(mode=mode):
                self.assertEqual(self.finish(self.launch(program, *options)),
                                 ("-1999000\n(3998000 8)", ""))

    def test_output_and_traces_from_before_come_once(self):
        program = forking('(display "once") (step 1)', "(step 2)", "(step 3)")
        for last, order in ([], "123"), (["--last=9"], "213"):
            output, errors = self.finish(self.launch(program, "trace", "--only=step", *last))
            self.assertEqual((output, "".join(re.findall(r"\(step (\d)", errors))), ("once", order))

    def test_each_has_its_own_profile_and_recording(self):
        for mode in "cpu", "wall":
            with self.subTest(mode=mode):
                errors = self.finish(self.launch(WORKING, "profile", f"--mode={mode}",
                                                 "--count-calls", "-o", "run.sonde"))[1]
                child_table, parent_table, _ = errors.split("Sample count")
                self.assertNotIn("early", child_table)
                self.assertNotIn("in-child", parent_table)
                [path] = self.folder.glob("run-*-*.sonde")
                models = [self.model(), self.model(path)]
                self.assertEqual([workers(model) for model in models],
                                 [["early", "in-parent"], ["in-child"]])
                self.assertEqual([model["run"]["partial"] for model in models], [None, None])
                path.unlink()

    def test_a_recording_from_the_environment(self):
        self.finish(self.launch(WORKING, env=os.environ | {"SONDE_RECORD": "runs"}))
        self.assertCountEqual([workers(self.model(path)) for path in self.folder.glob("runs/*")],
                              [["early", "in-parent"], ["in-child"]])

    def test_a_recording_from_the_environment_with_guiles_calls(self):
        for ending in "(primitive-_exit 0)", '(execlp "true" "true")':
            with self.subTest(ending):
                program = forking("(early)", f"(in-child) {ending}", "(in-parent)")
                program = program.replace('((libc "fork" int))', "(primitive-fork)")
                runs = self.folder / str(len(ending))
                self.finish(self.launch(program, env=os.environ | {"SONDE_RECORD": str(runs)}))
                self.assertCountEqual([workers(self.model(path)) for path in runs.iterdir()],
                                      [["early", "in-parent"], ["in-child"]])

    def test_a_daemon_that_closes_every_descriptor(self):
        child = """(port-for-each (lambda (port) (when (> (fileno port) 2) (close-port port))))
                   (for-each close (iota 100 3))
                   (let ((files (map (lambda (n) (open-file "own" "a")) (iota 50))))
                     (move->fdes (car files) 4)
                     (in-child))"""
        self.finish(self.launch(forking("(early)", child, "(in-parent)"),
                                "trace", "--only=in-child", "--port=lines",
                                env=os.environ | {"SONDE_RECORD": "runs"}))
        self.assertEqual((self.read("own"), self.read("lines").count(b"(in-child)")), (b"", 1))
        self.assertIn(["in-child"], [workers(self.model(path))
                                     for path in self.folder.glob("runs/*")])

    def test_a_recorded_trace(self):
        self.finish(self.launch(forking("(step 1)", "(step 2)", "(step 3)"),
                                "trace", "--only=step", "-o", "run.sonde"))
        self.assertEqual([[event["text"] for event in self.model(path)["events"]]
                          for path in ["run.sonde", *self.folder.glob("run-*")]],
                         [["(step 1)", "1", "(step 3)", "3"], ["(step 2)", "2"]])

    def test_coverage(self):
        errors = self.finish(self.launch(WORKING, "cover", "-o", "run.info"))[1]
        self.assertEqual(errors.count("procedures"), 1, errors)
        [path] = self.folder.glob("run-*.info")
        self.assertEqual([re.findall(rb"FNDA:1,(in-\w+)", self.read(name))
                          for name in ("run.info", path)], [[b"in-parent"], [b"in-child"]])

    def test_a_signal_ends_the_child_alone(self):
        program = forking("", '((libc "raise" int int) 15) (do () (#f))',
                          "(in-parent) (write status)")
        output, errors = self.finish(self.launch(program, "profile"), status=1)
        self.assertRegex(output, r"\(15 0 0 0\)$")
        self.assertRegex(errors, "(?s)ended by SIGTERM.*in-parent")

    @needs_jit
    def test_perf_files(self):
        program = forking("(early) (define (young) (do ((i 0 (+ i 1))) ((= i 9999))))", "(young)",
                          "(display child)")
        process = self.launch(program, "--perf", env=os.environ | {"TMPDIR": str(self.folder)})
        maps = [Path(f"/tmp/perf-{pid}.map") for pid in (process.pid, self.finish(process)[0])]
        for path in maps:
            self.addCleanup(path.unlink)
        self.assertEqual([(" spin " in path.read_text(), "young " in path.read_text())
                          for path in maps], [(True, False), (True, True)])
        self.assertEqual(len(list(self.folder.glob("sonde-perf-*/jit-*.dump"))), 2)


if __name__ == "__main__":
    unittest.main()
