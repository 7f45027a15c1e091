"""Depth, space and the limits on both."""
import re
import unittest

from tests.support import run_sonde

MODES = ("--jit=on", "--jit=off")
DEEP = "(define (deep n) (if (= n 0) 0 (+ 1 (deep (- n 1)))))"
CATCH = "(define (caught thunk) (guard (e (#t (error-object-message e))) (thunk)))"


class Growth(unittest.TestCase):
    """A major collection traces all code and frames, so more of those must make it rarer."""

    def major_collections(self, program):
        result = run_sonde("-q", input=program + "\n,statistics\n")
        self.assertEqual(result.stderr, "")
        return int(re.search(r"(\d+) major", result.stdout)[1])

    def test_much_code(self):
        self.assertLessEqual(self.major_collections("""
            (define form `(lambda (x) ,@(make-list 500 '(set! x (+ x x x x)))))
            (define kept (map (lambda (_) (eval form (current-module))) (iota 300)))"""), 3)

    def test_a_deep_stack(self):
        self.assertLessEqual(self.major_collections("""
            (define kept #f)
            (define (churn) (do ((i 0 (+ i 1))) ((= i 40) 0) (set! kept (make-vector 1000000))))
            (define (deep n) (if (= n 0) (churn) (+ 1 (deep (- n 1)))))
            (deep 10000000)"""), 6)


class Limits(unittest.TestCase):
    def check(self, options, program, expected):
        for mode in MODES:
            with self.subTest(mode=mode):
                result = run_sonde(mode, *options, "-c", program)
                self.assertEqual((result.stderr, result.stdout), ("", expected))

    def test_ten_million_frames(self):
        self.check([], DEEP + "(display (deep 10000000))", "10000000")

    def test_tail_calls_take_no_space(self):
        self.check(["--stack-limit=1M", "--heap-limit=16M"], """
            (define (a n) (cond ((= n 0) 'done) (else (apply b (list n)))))
            (define (b n) (call/cc (lambda (k) (c n))))
            (define (c n) (call-with-values (lambda () (values n 1)) d))
            (define (d n step) (and #t (or #f (when #t (a (- n step))))))
            (display (a 1000000))""", "done")

    def test_runaway_recursion_is_caught_each_time(self):
        message = "stack overflow: recursion went past the limit of 8 MB (see --stack-limit)"
        self.check(["--stack-limit=8M"], DEEP + CATCH + """
            (define (capturing) (+ 1 (call/cc (lambda (k) (capturing)))))
            (for-each (lambda (thunk) (display (caught thunk)))
                      (list (lambda () (deep -1)) capturing (lambda () (deep -1))))
            (display (deep 1000))""", message * 3 + "1000")

    def test_runaway_allocation_is_caught_each_time(self):
        message = "out of memory: data outgrew the limit of 32 MB (see --heap-limit)"
        self.check(["--heap-limit=32M"], CATCH + """
            (define (grow l) (grow (cons 1 l)))
            (for-each (lambda (thunk) (display (caught thunk)))
                      (list (lambda () (grow '()))
                            (lambda () (make-vector 100000000000 0))
                            (lambda () (make-list 100000000000 0))
                            (lambda () (grow '()))))
            (display (length (make-list 1000 0)))""", message * 4 + "1000")

    def check_refused(self, options, program, message):
        for mode in MODES:
            with self.subTest(mode=mode):
                result = run_sonde(mode, *options, "-c", program)
                self.assertEqual(result.returncode, 1, result.stderr[:500])
                self.assertIn(message, result.stderr)

    def test_asking_for_collections_does_not_lift_the_limit(self):
        self.check_refused(["--heap-limit=16M"], """
            (define kept '())
            (do () (#f) (set! kept (cons (make-list 200000 0) kept)) (gc))""", "limit of 16 MB")

    def test_ignoring_the_limit_ends_in_an_error(self):
        for piece in ("0", "(make-list 200000 0)"):
            self.check_refused(["--heap-limit=4M"], f"""
                (define kept '())
                (do () (#f) (false-if-exception (do () (#f) (set! kept (cons {piece} kept)))))""",
                               "limit of 4 MB")

    def test_garbage_made_while_returning_is_collected(self):
        self.check(["--heap-limit=32M"], """
            (define (back n) (if (= n 0) 0 (let ((r (back (- n 1)))) (make-vector 50000 0) r)))
            (display (back 1000))""", "0")

    def test_large_garbage_is_collected(self):
        self.check(["--heap-limit=16M"], """
            (do ((i 0 (+ i 1))) ((= i 40))
              (make-vector 500000 i) (make-string 300000) (make-bytevector 12000000))
            (display 'done)""", "done")

    def test_large_objects_count_towards_the_limit(self):
        message = "out of memory: data outgrew the limit of 16 MB (see --heap-limit)"
        self.check(["--heap-limit=16M"], CATCH + """
            (define (hoard count make)
              (do ((kept '() (cons (make) kept)) (i 0 (+ i 1))) ((= i count) (length kept))))
            (for-each (lambda (make)
                        (display (caught (lambda () (hoard 20 make))))
                        (display (hoard 6 make)))
                      (list (lambda () (make-vector 250000 0))
                            (lambda () (make-string 500000))
                            (lambda () (make-bytevector 2000000))))""", (message + "6") * 3)

    def test_the_pages_of_large_garbage_go_back_to_the_system(self):
        # The second one's stay for reuse while the first lives.
        result = run_sonde("-c", """
            (define (resident)
              (call-with-input-file "/proc/self/statm" (lambda (port) (read port) (read port))))
            (define empty (resident))
            (define first (make-bytevector 150000000 1))
            (define second (make-bytevector 150000000 1))
            (define full (resident))
            (set! second #f)
            (gc)
            (set! first #f)
            (gc)
            (display (< (- (resident) empty) (/ (- full empty) 3)))""")
        self.assertEqual((result.stderr, result.stdout), ("", "#t"))

    def test_a_full_heap_can_be_emptied(self):
        self.check(["--heap-limit=32M"], CATCH + """
            (define hoard '())
            (do ((i 0 (+ i 1))) ((= i 3))
              (caught (lambda () (let grow () (set! hoard (cons 1 hoard)) (grow)))))
            (set! hoard #f)
            (display (length (map - (iota 300000))))""", "300000")

    def test_the_repl_lives_on(self):
        result = run_sonde("--stack-limit=8M", "--heap-limit=32M", input=DEEP + """
            (deep -1)
            (let grow ((l '())) (grow (cons 1 l)))
            (deep 5)""")
        self.assertIn("stack overflow", result.stderr)
        self.assertIn("out of memory", result.stderr)
        self.assertEqual(result.stdout, "$1 = 5\n")

    def test_a_caller_does_not_keep_its_argument_alive(self):
        self.check(["--heap-limit=16M"], """
            (define (from n) (cons n (lambda () (from (+ n 1)))))
            (define (next! s) (set-cdr! s ((cdr s))) (cdr s))
            (define (skip s n) (if (= n 0) (car s) (skip (next! s) (- n 1))))
            (display (skip (from 0) 3000000))""", "3000000")

    def test_capturing_does_not_copy_a_deep_stack_each_time(self):
        # Copying 100,000 frames for each of 1,000 kept continuations would pass the limit.
        self.check(["--heap-limit=64M"], """
            (define (at depth thunk) (if (= depth 0) (thunk) (+ 0 (at (- depth 1) thunk))))
            (display (at 100000 (lambda ()
              (do ((kept '() (cons (call/cc values) kept)) (n 0 (+ n 1)))
                  ((= n 1000) (length kept))))))""", "1000")
