"""Profiles, recordings, exports and `sonde stack` know threads apart."""

import gzip
import json
from collections import Counter

from tests.remote.running import Running, wait_for
from tests.repl.terminal import Terminal
from tests.support import PATIENCE, run_sonde

# Each thread computes for a while of CPU time, and `blocked` waits all through the turn of `busy`.
WORKERS = """
(use-modules (ice-9 threads))
(define gate (make-mutex))
(define (spin)
  (let ((end (+ (get-internal-run-time) 150000000)))
    (let loop ((i 0))
      (if (or (> (modulo i 1000) 0) (< (get-internal-run-time) end))
          (loop (+ i 1))
          (make-list 1000000 0)))))
(define (busy) (spin) 'busy)
(define (blocked) (with-mutex gate (spin)) 'blocked)
(lock-mutex gate)
(define second (call-with-new-thread blocked))
(join-thread (call-with-new-thread busy))
(unlock-mutex gate)
(join-thread second)
"""

# The two calls of `inner` overlap: each thread's begins before the other's ends.
OVERLAPPING = """
(use-modules (ice-9 threads))
(define inside 0)
(define (inner name)
  (set! inside (+ inside 1))
  (while (< inside 2) (yield))
  name)
(define (outer name) (list (inner name)))
(define (other) (outer 'theirs) #t)
(define thread (call-with-new-thread other))
(outer 'mine)
(join-thread thread)
"""

CYCLE = """
(use-modules (ice-9 threads))
(define left (make-mutex))
(define right (make-mutex))
(define (cross mine theirs)
  (lock-mutex mine)
  (while (not (mutex-locked? theirs)) (yield))
  (lock-mutex theirs)
  'crossed)
(define (east) (cross left right))
(define (west) (cross right left))
(for-each call-with-new-thread (list east west))
"""


class Observing(Running):
    def record(self, source, *command):
        (self.folder / "program.scm").write_text(source)
        self.client(*command, "-o", "run.sonde", "program.scm")
        return self.export("json")

    def export(self, name):
        return json.loads(self.client("export", "run.sonde", "--format", name).stdout)

    def report(self, *options, **settings):
        return self.client("report", "run.sonde", *options, **settings)

    def stacks(self, model, table):
        """For each row of the table, its thread's name, and its procedures from the newest."""
        for row in model[table]:
            names, context = [], row["context"]
            while context:
                names.append(model["procedures"][model["contexts"][context]["procedure"]]["name"])
                context = model["contexts"][context]["parent"]
            yield model["threads"][row["thread"]]["name"], names, row

    def test_samples_and_allocations_have_their_threads(self):
        model = self.record(WORKERS, "profile")
        self.assertEqual({(each["number"], each["name"]) for each in model["threads"]},
                         {(1, "main"), (2, "blocked"), (3, "busy")})
        for table in ("samples", "allocations"):
            roots = {(thread, names[-1]) for thread, names, _ in self.stacks(model, table)
                     if "spin" in names}
            self.assertEqual(roots, {("busy", "busy"), ("blocked", "blocked")})

        counts = Counter()
        for thread, _, sample in self.stacks(model, "samples"):
            counts[thread] += sample["count"]
        view = self.report("--view", "threads").stdout
        self.assertRegex(view, rf" {counts['busy']} .* 3 busy\n")
        alone = self.report("--thread", 3).stdout
        self.assertIn(f"Sample count: {counts['busy']}\n", alone)
        self.assertNotIn("blocked", alone)
        self.assertIn("nothing of thread 9", self.report("--thread", 9, status=2).stderr)

        self.client("merge", "run.sonde", "run.sonde", "-o", "twice.sonde")
        self.assertIn(f"Sample count: {2 * counts['busy']}\n",
                      self.client("report", "twice.sonde", "--thread", 3).stdout)

        timed = {each["name"]: sum(each["weights"])
                 for each in self.export("speedscope")["profiles"]}
        self.assertEqual(timed["3 busy: samples"], counts["busy"])
        self.client("export", "run.sonde", "--format", "pprof", "-o", "run.gz")
        self.assertIn(b"3 busy", gzip.decompress((self.folder / "run.gz").read_bytes()))

    def test_wall_mode_shows_what_each_thread_waits_for(self):
        model = self.record(WORKERS, "profile", "--mode", "wall")
        waits = {(thread, names[0], names[-1])
                 for thread, names, _ in self.stacks(model, "samples")}
        self.assertIn(("blocked", "<mutex>", "blocked"), waits)
        self.assertIn(("main", "<thread>"), {wait[:2] for wait in waits})
        self.assertRegex(self.report("--view", "threads", "--thread", 2).stdout,
                         r"2 blocked\n(.*\n)* +[\d.]+ +<mutex> program.scm:3:14\n")

    def test_calls_nest_by_thread(self):
        self.record(OVERLAPPING, "trace", "--only", "outer,inner")
        self.assertEqual(self.report("--thread", 2).stdout,
                         "trace: [2] (outer theirs)\ntrace: [2] |  (inner theirs)\n"
                         "trace: [2] |  theirs\ntrace: [2] (theirs)\n")
        calls = json.loads(self.client("query", "run.sonde", "(calls)", "--json").stdout)
        self.assertEqual({(call["thread"], call["text"], call["result"]) for call in calls},
                         {(1, "(outer mine)", "(mine)"), (1, "(inner mine)", "mine"),
                          (2, "(outer theirs)", "(theirs)"), (2, "(inner theirs)", "theirs")})
        events = self.export("chrome")["traceEvents"]
        tracks = {each["args"]["name"]: each["tid"] for each in events if each["ph"] == "M"}
        self.assertEqual([(each["ph"], *each["args"].values()) for each in events
                          if each["tid"] == tracks["2 other: calls"] and each["ph"] != "M"],
                         [("B", "(outer theirs)"), ("B", "(inner theirs)"), ("E", "theirs"),
                          ("E", "(theirs)")])

    def test_a_cycle_is_reported_while_the_rest_goes_on(self):
        program = self.start(CYCLE, "(display (read-line))")
        warning = program.stderr.readline()
        self.assertRegex(warning, r"^sonde: warning: deadlock: thread . \(\w+\) at program.scm:8:3")
        stack = self.stack_with(program, "waits to read")
        self.assertRegex(stack, r"^Thread 1 \(main\) waits to read from descriptor 0\n"
                                r" +\(read-line\) at <built-in>\n")
        for number, name, line, holder in ((2, "east", 4, 3), (3, "west", 3, 2)):
            self.assertRegex(stack, rf"Thread {number} \({name}\) waits for mutex \d+ "
                                    rf"\(program.scm:{line}:1.\), held by thread {holder}\n"
                                    r".*lock-mutex.*\n.*\(cross .* at program.scm:8:3\n")
        self.finish(program, "fine", "fine\n")

    def test_a_deadlock_of_all_ends_the_program(self):
        result = run_sonde("-c", CYCLE + "(for-each join-thread (cdr (reverse (all-threads))))",
                           timeout=PATIENCE)
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, r"deadlock: thread . \((east|west)\) .* held by thread")

    def test_threads_run_at_the_prompt_and_outlive_ctrl_c(self):
        terminal = Terminal(self.folder)
        self.addCleanup(terminal.close)
        terminal.expect("sonde> ")
        terminal.enter("(use-modules (ice-9 threads))")
        terminal.enter("(define stops? #f)")
        terminal.enter("(define (work) (while (not (file-exists? \"go\")) (usleep 1000))"
                       " (mkdir \"went\") (while (not stops?)) 'stopped)")
        terminal.enter(f'(chdir "{self.folder}")')
        terminal.enter("(define worker (call-with-new-thread work))")
        (self.folder / "go").touch()
        wait_for((self.folder / "went").exists)
        terminal.type("(begin (display (* 6 7)) (newline) (sleep 1000))\n")
        terminal.expect("42")
        terminal.type("\x03")
        terminal.expect("sonde [1]> ")
        self.assertIn("Thread 2 (work)", terminal.enter(",threads", "sonde [1]> "))
        terminal.enter(",abort")
        self.assertIn("stopped", terminal.enter("(begin (set! stops? #t) (join-thread worker))"))
