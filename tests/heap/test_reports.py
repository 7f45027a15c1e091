"""`sonde heap`, its recordings, and the error for a full heap."""

import json
import re
import resource
import signal
import unittest

from tests.heap.common import LEAK, LEAKY, HeapCase, names_in
from tests.remote.running import Running, wait_for
from tests.support import IS_SANITIZED, PATIENCE

HOARDS = """
(define small (make-vector 30000))
(define middle (make-vector 100000))
(define large '())
(define (hoard) (set! large (cons (make-vector 10) large)) (hoard))
"""


class Reports(HeapCase):
    def test_each_view_leads_with_the_leak_and_a_recording_has_them_all(self):
        report = self.heap(LEAKY, "-o", "heap.sonde")
        self.assertEqual(names_in(report)[:2], ["listeners", "cache"])
        self.assertIn(LEAK, report)
        self.assertEqual(self.sonde("report", "heap.sonde").stdout, report)
        self.assertEqual(self.model("heap.sonde")["run"]["title"], "program.scm")
        types = self.sonde("report", "heap.sonde", "--view", "types").stdout
        self.assertEqual(names_in(types)[0], "bytevector")

    def test_sites_leave_out_garbage_in_each_tier(self):
        source = """
            (define kept '())
            (define lost #f)
            (define (step n)
              (set! lost (vector n n n n n n n n n))
              (set! kept (cons n kept))
              (set! lost (vector n n n n n n)))
            (do ((n 0 (+ n 1))) ((= n 400000)) (step n))
            (set! lost #f)"""
        for mode in "--jit=off", "--jit=on":
            with self.subTest(mode=mode):
                report = self.heap(source, mode, "--view", "sites", "--no-limit")
                self.assertRegex(report.splitlines()[1], r"program\.scm:6$")
                # The garbage was nine times as much. The estimate has about 300 samples.
                shares = [float(share) for share in re.findall(r"^ *([\d.]+) ", report, re.M)]
                self.assertAlmostEqual(shares[0], 100, delta=50)
                self.assertLess(sum(shares[1:]), 50)

    def test_sites_outlast_their_profile_and_its_code(self):
        typed = """(define kept #f)
                   ,profile (set! kept (make-list 1000000 0)) #:report? #f
                   ,profile 1 #:report? #f
                   ,profile 2 #:report? #f
                   ,gc
                   ,heap #:view sites
                   (set! kept #f)
                   ,heap #:view sites"""
        shown = self.sonde(input=typed).stdout
        self.assertRegex(shown, r"allocated by\n.* MB .* make-list +<repl>:2\n")
        self.assertEqual(shown.count("make-list"), 1)

    def test_sites_stay_right_after_a_thread_has_waited(self):
        typed = """(use-modules (ice-9 threads))
                   (define kept #f)
                   (define (main)
                     (join-thread (call-with-new-thread (lambda () (usleep 50000))))
                     (set! kept (make-list 1000000 0)))
                   ,profile (main) #:mode wall #:report? #f
                   ,heap #:view sites"""
        self.assertRegex(self.sonde(input=typed).stdout, r"allocated by\n.* make-list +<repl>:5\n")

    def test_growth_since_a_recording(self):
        self.heap(LEAKY, "-o", "before.sonde")
        more = "\n(define other (make-vector 5000))" + LEAKY + "(hash-set! cache -1 (iota 9000))"
        report = self.heap(more, "--since", "before.sonde", "-o", "after.sonde")
        self.assertEqual(names_in(report)[:2], ["cache", "other"])
        self.assertRegex(report, r"\+144 kB +\+9001  cache .*\n +→ hash-table → value → list\n")
        comparison = "report", "after.sonde", "--diff", "before.sonde"
        self.assertEqual(self.sonde(*comparison).stdout, report)
        self.sonde(*comparison, "--fail-above", "50")
        self.assertIn("Failed", self.sonde(*comparison, "--fail-above", "1", status=3).stdout)

    def test_a_fork_has_a_row_for_each_side(self):
        report = self.heap("""
            (define-record-type <state> (make-state log index) state? (log log) (index index))
            (define state (make-state (iota 20000) (make-vector 20000)))""")
        self.assertRegex(report, r"state .*\n +→ <state>\n.* 320 kB +20000    → log → list\n"
                                 r".* 160 kB +1    → index → vector\n")

    def test_a_closure_is_named_though_what_it_holds_is_shared(self):
        report = self.heap("""
            (define (watch node) (lambda () node))
            (define (watch-family)
              (let ((data (make-vector 100)))
                (list (watch (vector data)) (watch (vector data)))))
            (define watchers (apply append (map (lambda (n) (watch-family)) (iota 2000))))""")
        self.assertRegex(report, r"watchers .*\n +→ list → … → watch/lambda \S+ → … → vector\n")

    def test_an_error_keeps_its_frames_for_the_report(self):
        report = self.heap("(define (fail data) (error 'no) (length data)) (fail (iota 90000))",
                           status=1)
        self.assertRegex(report, r"held by\n.*frame of fail .*\n +→ data → list\n")

    def test_the_text_of_strings_is_kept_only_if_it_is_asked_for(self):
        for options, count in ((), 0), (("--strings",), 2000):
            self.heap(LEAKY, *options, "-o", "heap.sonde")
            snapshot = self.sonde("export", "heap.sonde", "--format", "heapsnapshot").stdout
            self.assertEqual(json.loads(snapshot)["strings"].count("SECRET"), count)

    def test_names_cannot_act_on_a_terminal(self):
        report = self.heap(r"""
            (define-record-type |t\x1b;| (make |x\x1b;|) is? (|x\x1b;| get))
            (define |v\x1b;| (make (iota 90000)))""")
        self.assertRegex(report, r"\|v\\x1b;\|.*\n +→ \|<t\\x1b;>\| → x. → list")

    def test_each_format_of_stacks_has_the_whole(self):
        self.heap(LEAKY, "-o", "heap.sonde")
        whole = sum(term["bytes"] for term in self.model("heap.sonde")["terms"])
        folded = self.sonde("export", "heap.sonde", "--format", "folded").stdout
        self.assertEqual(sum(map(int, re.findall(r" (\d+)$", folded, re.M))), whole)
        self.assertIn("listeners;list;closure:listen!/lambda;r;<request>;body;bytevector ", folded)
        sites = self.sonde("export", "heap.sonde", "--format", "folded", "--sites").stdout
        self.assertIn("serve;handle;make-bytevector ", sites)

    def test_a_recording_that_is_cut_short_says_so(self):
        self.heap(LEAKY, "-o", "heap.sonde")
        path = self.folder / "heap.sonde"
        path.write_bytes(path.read_bytes()[:-100])
        shown = self.sonde("report", path)
        self.assertIn("is partial", shown.stderr)
        self.assertRegex(shown.stdout, r"(?s)listeners.*\nPartial: ")

    def test_refusals(self):
        self.heap(LEAKY, "--no-objects", "-o", "heap.sonde")
        self.sonde("profile", "-o", "time.sonde", "program.scm")
        for command, words in [
                ("export heap.sonde --format heapsnapshot", "objects were left out"),
                ("export time.sonde --format heapsnapshot", "not of the heap"),
                ("heap --since time.sonde program.scm", "not a profile of the heap"),
                ("report heap.sonde --diff time.sonde", "not a profile of the heap"),
                ("report time.sonde --diff heap.sonde", "is of the heap"),
                ("merge heap.sonde heap.sonde -o sum.sonde", "no samples to add up"),
                ("top heap.sonde", "no samples to rank")]:
            with self.subTest(command):
                self.assertIn(words, self.sonde(*command.split(), status=1).stderr)
        self.assertIn("no previous report", self.sonde(input=",heap #:since previous",
                                                       status=1).stderr)

    @unittest.skipIf(IS_SANITIZED, "a sanitizer needs more addresses than this allows")
    def test_without_memory_for_retainers_it_sums_by_type(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_AS, (2_000_000 * 1024,) * 2)

        typed = "(define items (make-list 18000000 (list 0)))\n,heap\n(length items)"
        shown = self.sonde(input=typed, preexec_fn=limit).stdout
        self.assertRegex(shown, r"(?s)needed \d+ MB more memory.*288 MB .* pair\n.*= 18000000")


class FullHeap(HeapCase):
    def fail_with(self, source, *flags):
        return self.sonde("--heap-limit=8M", *flags, "-c", source, status=1).stderr

    def test_the_error_names_the_top_three(self):
        for call in "(hoard)", "(guard (e ((string? e) e)) (hoard))":
            with self.subTest(call):
                self.assertEqual(names_in(self.fail_with(HOARDS + call)),
                                 ["large", "middle", "small"])

    def test_frames_are_named_before_they_are_dropped(self):
        for mode in "--jit=off", "--jit=on":
            shown = self.fail_with("(define (grow items) (grow (cons 1 items))) (grow '())", mode)
            self.assertRegex(shown, r"frame of grow .*\n +→ items → list\n")

    def test_one_huge_request_blames_nothing(self):
        self.assertNotIn("held by", self.fail_with("(make-list 100000000 0)"))

    def test_sonde_heap_reports_once_on_the_heap_as_it_was(self):
        report = self.heap("(define (grow items) (grow (cons 1 items))) (grow '())",
                           "--heap-limit=8M", status=1)
        self.assertEqual(names_in(report)[0], "frame of grow")
        self.assertEqual((report.count("held by"), report.count("out of memory")), (1, 1))


class RunningPrograms(Running):
    def test_one_that_waits_in_a_built_in(self):
        program = self.start(LEAKY, "(begin (read-line) (display (length listeners)))",
                             asleep=True)
        report = self.client("heap", "--pid", program.pid, "-o", "heap.sonde").stdout
        self.assertEqual(names_in(report)[:2], ["listeners", "cache"])
        self.assertIn(LEAK, report)
        self.client("export", "heap.sonde", "--format", "heapsnapshot", "-o", "heap.heapsnapshot")
        self.assertIn(LEAK, self.client("attach", program.pid, input=",heap\n").stdout)
        self.finish(program, "2000")

    def test_one_that_leaks_as_it_runs(self):
        program = self.start(LEAKY + """
            (define (main)
              (do ((n 0 (+ n 1))) ((char-ready?))
                (when (zero? (modulo n 500)) (listen! (make-request (make-bytevector 2000))))
                (churn)))""")
        self.client("heap", "--pid", program.pid, "-o", "before.sonde")
        wait_for(lambda: re.search(r"allocated by\n.*make-bytevector +program.scm:\d+\n",
                                   self.client("heap", "--pid", program.pid, "--for", "0.1",
                                               "--view", "sites").stdout))
        wait_for(lambda: names_in(self.client("heap", "--pid", program.pid, "--since",
                                              "before.sonde").stdout)[:1] == ["listeners"])
        self.finish(program, "")

    def test_sonde_heap_reports_when_its_program_is_told_to_end(self):
        program = self.start(LEAKY, "(read-line)", flags=["heap"], asleep=True)
        program.send_signal(signal.SIGTERM)
        program.wait(PATIENCE)
        self.assertIn(LEAK, program.stderr.read())
