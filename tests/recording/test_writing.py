"""Making recordings: what they hold, where they go, and however the run ends."""

import os
import resource
import signal
import subprocess
import unittest

from tests.recording.common import PROFILE, InFolder, seconds_under
from tests.support import SONDE
from tools import recording


def small_files(limit):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))


class Contents(InFolder):
    def test_a_report_is_the_live_one_with_no_sources_at_hand(self):
        views = ["flat", "tree", "source", "instructions", "activity", "zones", "units", "alloc"]
        typed = (',profile (load "small.scm") #:hz 10000 #:count-calls? #t #:report? #f\n'
                 ",save my run.sonde\n" + "".join(f'(display "@")\n,report {v}\n' for v in views))
        live = self.sonde(typed=typed).stdout.split("@\n")[1:]
        (self.folder / "small.scm").unlink()
        for view, expected in zip(views, live, strict=True):
            done = self.sonde("report", "--view", view, "my run.sonde")
            self.assertEqual((done.stdout, done.stderr),
                             (expected.replace("#:loop", "--loop"), ""))

    def test_profile_prints_its_table_too(self):
        live = self.sonde("profile", "--hz=10000", "-o", "run.sonde", "small.scm", "-o").stderr
        self.assertIn("Sample count", live)
        self.assertEqual(self.sonde("report", "run.sonde").stdout, live)
        self.assertEqual(self.model()["run"]["title"], "small.scm -o")

    def test_it_says_which_sonde_wrote_it(self):
        self.sonde("trace", "-o", "run.sonde", "calls.scm")
        self.assertEqual(self.model()["run"]["sonde_version"],
                         self.sonde("--version").stdout.split()[1])
        self.assertIsNone(self.model(PROFILE)["run"]["sonde_version"])

    def test_a_trace_holds_the_lines_that_it_would_have_printed(self):
        printed = self.sonde("trace", "--loops", "calls.scm")
        recorded = self.sonde("trace", "--loops", "-o", "run.sonde", "calls.scm")
        self.assertEqual((recorded.stdout, recorded.stderr), (printed.stdout, ""))
        model = self.model()
        self.assertEqual([f"trace: {'|  ' * event['depth']}{event['text']}"
                          for event in model["events"]], printed.stderr.splitlines())
        self.assertEqual([(event["kind"], model["procedures"][event["procedure"]]["name"])
                          for event in model["events"][:4]],
                         [("call", "both"), ("call", "down"), ("tail-call", "down"),
                          ("return", "down")])
        self.assertTrue(model["collections"])

    def test_a_return_belongs_to_the_last_call_shown_in_its_frame(self):
        self.sonde("trace", "--only", "f", "-o", "run.sonde", "-c",
                   "(define (g) 1) (define (f) (g)) (define (e) (f)) (e)")
        model = self.model()
        self.assertEqual([(event["kind"], model["procedures"][event["procedure"]]["name"])
                          for event in model["events"]], [("call", "f"), ("return", "f")])

    def test_a_long_trace_is_written_in_small_records(self):
        self.sonde("trace", "-o", "run.sonde", "-c", "(define (f n) (or (= n 0) (f (- n 1))))"
                   "(f 20000)")
        self.assertEqual([event["text"] for event in self.model()["events"]],
                         [f"(f {n})" for n in range(20000, -1, -1)] + ["#t"])
        self.assertLess(max(len(content) for _, content in
                            recording.records(self.read("run.sonde"))), 100000)

    def test_frequent_waits_do_not_each_make_a_record(self):
        self.sonde("profile", "--hz=10000", "-o", "run.sonde", "-c",
                   "(do ((i 0 (+ i 1))) ((= i 400)) (make-list 50000 0) (usleep 1))")
        kinds = [kind for kind, _ in recording.records(self.read("run.sonde"))]
        seconds = self.model()["run"]["elapsed"] / 1e9
        self.assertLess(kinds.count(recording.KINDS["progress"]), 25 + 16 * seconds)

    def test_a_trace_at_the_repl_can_be_saved(self):
        typed = "(define (f x) x)\n,record (f 1)\n,save run.sonde\n"
        self.assertEqual(self.sonde(typed=typed).stdout, "$1 = 1\n")
        self.assertEqual([event["text"] for event in self.model()["events"]], ["(f 1)", "1"])

    def test_a_long_source_and_a_name_that_is_not_utf8(self):
        text = f"; {'é' * 700000}\n(define (f) 1) (f)\n"
        name = os.fsdecode(b"caf\xe9.scm")
        self.sonde("trace", "-o", "run.sonde", self.write(name, text.encode()))
        [source] = self.model()["sources"]
        self.assertRegex(source["name"], r"^caf.\.scm$")
        self.assertTrue(source["text"] == text)


class Files(InFolder):
    def test_a_recording_is_private_whatever_it_replaces(self):
        for command, typed in [(["profile", "-o", "run.sonde", "calls.scm"], ""),
                               (["trace", "-o", "run.sonde", "calls.scm"], ""),
                               ([], ",profile 1\n,save run.sonde\n")]:
            path = self.folder / self.write("run.sonde", b"old")
            path.chmod(0o666)
            self.sonde(*command, typed=typed, umask=0)
            self.assertEqual(path.stat().st_mode & 0o777, 0o600)
            self.assertIsNone(self.model()["run"]["partial"])

    def test_no_input_is_written_over(self):
        self.sonde("trace", "-o", "run.sonde", "calls.scm")
        (self.folder / "link").symlink_to("calls.scm")
        before = {name: self.read(name) for name in ["calls.scm", "run.sonde"]}
        for command, typed in [(["profile", "-o", "./calls.scm", "calls.scm"], ""),
                               (["trace", "-o", "link", "calls.scm"], ""),
                               (["trace", "--port", "link", "calls.scm"], ""),
                               (["profile", "-l", "calls.scm", "-o", "link", "-c", "1"], ""),
                               (["export", "run.sonde", "--format=json", "-o", "run.sonde"], ""),
                               ([], ",load calls.scm\n,profile 1\n,save calls.scm\n")]:
            self.assertIn("which is an input", self.sonde(*command, typed=typed, status=1).stderr)
        self.assertEqual({name: self.read(name) for name in before}, before)

    def test_what_is_no_recording_is_not_written_over(self):
        before = self.read("small.scm")
        self.write("small.txt", before)
        for name, cause in ("small.scm", "Scheme source"), ("small.txt", "not a recording"):
            for command, typed in [(["profile", "-o", name, "calls.scm"], ""),
                                   (["trace", "-o", name, "calls.scm"], ""),
                                   ([], f",profile 1\n,save {name}\n")]:
                self.assertIn(f"will not write over {name}, which is {cause}",
                              self.sonde(*command, typed=typed, status=1).stderr)
            self.assertEqual(self.read(name), before)
        self.write("run", b"")
        for command in "trace", "profile":
            self.sonde(command, "-o", "run", "calls.scm")
        self.assertEqual(self.model("run")["run"]["mode"], "cpu")

    def test_a_file_that_cannot_be_made_is_refused_before_the_run(self):
        for path, cause in [("no/run.sonde", "No such file"), (".", "Is a directory"),
                            ("", "No such file")]:
            done = self.sonde("profile", "-o", path, "calls.scm", status=1)
            self.assertEqual(done.stdout, "")
            self.assertIn(f"cannot write to {path}: {cause}", done.stderr)

    def test_a_save_that_fails_leaves_the_old_file_and_no_other(self):
        self.write("run.sonde", b"old")
        names = set(os.listdir(self.folder))
        done = self.sonde(typed=",profile 1\n,save run.sonde\n(+ 1 2)\n", status=1,
                          preexec_fn=small_files(20))
        self.assertIn("cannot write to run.sonde: File too large", done.stderr)
        self.assertIn("= 3", done.stdout)
        self.assertEqual((self.read("run.sonde"), set(os.listdir(self.folder))), (b"old", names))

    def test_a_link_is_followed(self):
        (self.folder / "link").symlink_to("run.sonde")
        self.sonde("trace", "-o", "link", "calls.scm")
        self.assertTrue((self.folder / "link").is_symlink())
        self.assertTrue(self.model()["events"])

    def test_pipes_work_at_both_ends(self):
        command = (f"'{SONDE}' trace -o /dev/stdout -c '(define (f) 7) (f)' |"
                   f"'{SONDE}' query /dev/stdin '(calls)'")
        self.assertIn("(f)", subprocess.check_output(command, shell=True, encoding="utf-8"))

    def test_wrong_command_lines(self):
        for command, message in [
                (["report"], "expected a recording"),
                (["top", "a", "b"], 'unexpected operand "b"'),
                (["report", "a", "--view", "nope"], "--view: expected flat"),
                (["report", "a", "--jit=off"], "unknown option --jit"),
                (["report", "a", "-o", "b"], "unknown option -o"),
                (["profile", "-o"], "-o needs a value"),
                (["profile", "-o", "a", "-o", "b", "calls.scm"], "-o is given twice"),
                (["trace", "-o", "a", "--port", "b", "calls.scm"], "takes no port")]:
            self.assertIn(message, self.sonde(*command, status=2).stderr)


class Endings(InFolder):
    def test_an_exit_or_an_error_ends_the_recording(self):
        for program, status in [("(exit 7)", 7), ("(emergency-exit 8)", 8), ("(car 1)", 1)]:
            for command in ["profile", "trace"]:
                self.sonde(command, "-o", "run.sonde", "-c", program, status=status)
                self.assertIsNone(self.model()["run"]["partial"])

    def test_ctrl_c_ends_the_recording(self):
        process = self.start_waiting("running")
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(), -signal.SIGINT)
        self.assertIsNone(self.model()["run"]["partial"])

    def killed(self, process, condition):
        """What reads back after kill -9, once the living process has written what is asked."""
        self.eventually(lambda: condition(self.model()))
        self.assertIn("still being written", self.sonde("report", "run.sonde").stderr)
        process.kill()
        process.wait()
        self.assertRegex(self.sonde("report", "run.sonde").stderr,
                         r"^sonde: warning: run.sonde is partial: it is cut short; only the first")
        self.assertTrue(condition(self.model()))

    def test_work_before_a_wait_outlives_kill(self):
        for how in ["running", "sleeping", "reading"]:
            self.killed(self.start_waiting(how), lambda model: seconds_under(model, "work") > 0.03)

    def test_a_sleep_in_wall_mode_outlives_kill(self):
        self.killed(self.start_waiting("sleeping", "profile", "--mode=wall"),
                    lambda model: seconds_under(model, "sleep") > 0.2)

    def test_time_in_one_long_built_in_outlives_kill(self):
        self.killed(self.start_waiting("multiplying"),
                    lambda model: seconds_under(model, "<truncated>") > 0.1 and any(
                        seconds_under(model, name) > 0.1 for name in ["expt", "number->string"]))

    def test_the_last_call_of_a_trace_outlives_kill(self):
        def has_last_call(model):
            return "(last-call)" in [event["text"] for event in model["events"]]
        self.killed(self.start_waiting("multiplying", "trace", "--except=spin"), has_last_call)

    def test_the_end_of_a_burst_of_calls_outlives_kill(self):
        process = self.start("trace", "-o", "run.sonde", "-c", "(define (f n) (or (= n 0) "
                             "(f (- n 1)))) (f 1000) (newline) (force-output) (do () (#f))")
        process.stdout.readline()
        self.killed(process, lambda model: len(model["events"]) == 1002)

    def test_a_full_disk_does_not_stop_the_program(self):
        expected = self.sonde("calls.scm").stdout
        for path, limit, cause in [("/dev/full", None, "No space left on device"),
                                   ("run.sonde", small_files(700), "File too large")]:
            done = self.sonde("trace", "-o", path, "calls.scm", preexec_fn=limit)
            self.assertEqual((done.stdout, done.stderr), (expected, (
                f"sonde: warning: the recording is cut short: cannot write to {path}: {cause}\n")))
        self.assertIn("cut short", self.model()["run"]["partial"])

    def test_nor_does_a_closed_pipe(self):
        reader, writer = os.pipe()
        process = self.enterContext(subprocess.Popen(
            [SONDE, "trace", "-o", f"/dev/fd/{writer}", "-c", "(define (f) (exit 5)) (read) (f)"],
            pass_fds=[writer], stdin=subprocess.PIPE, stderr=subprocess.PIPE))
        os.close(writer)
        os.read(reader, 1)
        os.close(reader)
        self.assertIn(b"Broken pipe", process.communicate()[1])
        self.assertEqual(process.returncode, 5)


class FromTheEnvironment(InFolder):
    def only_model(self, pattern):
        [path] = (self.folder / "runs").iterdir()
        self.assertTrue(path.match(pattern), path)
        self.assertEqual((path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777),
                         (0o600, 0o700))
        model = self.model(path)
        self.assertIsNone(model["run"]["partial"])
        path.unlink()
        return model

    def test_any_run_is_recorded_and_behaves_the_same(self):
        for stem, arguments, typed in [
                ("calls", ["calls.scm"], ""), ("calls", ["trace", "calls.scm"], ""),
                ("expression", ["-c", "(write (command-line)) (car 1)"], ""),
                ("repl", [], "(define (f) 1)\n,trace (f)\n,record (f)\n(car 1)\n(exit 4)\n")]:
            plain, recorded = (self.sonde(*arguments, typed=typed, status=None, record=record)
                               for record in [None, "runs"])
            self.assertEqual(vars(recorded), vars(plain))
            self.assertEqual(self.only_model(f"{stem}-*.sonde")["run"]["hz"], 997)

    def test_a_program_may_profile_itself(self):
        table = self.sonde("own_profile.scm", record="runs", status=3).stdout
        self.assertRegex(table, r"\binside\b")
        self.assertNotRegex(table, r"\b(before|after)\b")
        model = self.only_model("own_profile-*")
        for name in ["before", "inside", "after"]:
            self.assertGreater(seconds_under(model, name), 0.05, name)
        self.assertEqual(seconds_under(model, "<lost>"), 0)

    def test_so_may_one_whose_trace_is_recorded(self):
        self.sonde("trace", "--only=before,inside,after", "-o", "run.sonde", "own_profile.scm",
                   status=3)
        self.assertEqual([event["text"] for event in self.model()["events"]],
                         ["(before)", "before", "(inside)", "inside", "(after)", "after"])

    def test_sonde_profile_records_its_own_profile(self):
        self.sonde("profile", "--hz", "4000", "calls.scm", record="runs")
        self.assertEqual(self.only_model("calls-*")["run"]["hz"], 4000)

    def test_some_commands_make_no_recording(self):
        self.sonde("calls.scm", record="")
        self.sonde("profile", "-o", "run.sonde", "calls.scm", record="runs")
        self.sonde("report", "run.sonde", record="runs")
        self.sonde("profile", "--hz", "0", "calls.scm", record="runs", status=2)
        self.assertEqual([path.name for path in self.folder.rglob("*.sonde")], ["run.sonde"])

    def test_a_folder_that_cannot_be_used_is_only_a_warning(self):
        done = self.sonde("-c", "(display 1)", record="calls.scm")
        self.assertEqual((done.stdout, done.stderr), ("1", (
            "sonde: warning: SONDE_RECORD is ignored: cannot write in calls.scm: "
            "Not a directory\n")))


if __name__ == "__main__":
    unittest.main()
