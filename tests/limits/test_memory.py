"""Garbage of every kind is collected, and the default limits fit what the system allows."""
import re
import resource
import unittest

from tests.support import IS_SANITIZED, new_folder, run_sonde

PEAK = """
(define (peak)
  (call-with-input-file "/proc/self/status"
    (lambda (port)
      (let next ((word (read port)))
        (if (eq? word 'VmHWM:) (quotient (read port) 1024) (next (read port)))))))
(define (repeat n thunk) (do ((i 0 (+ i 1))) ((= i n)) (thunk)))
"""
GARBAGE = "(repeat 1000 (lambda () (make-list 40000 0) (make-vector 140000 0)))"


def limited(which, kilobytes):
    return lambda: resource.setrlimit(which, (kilobytes * 1024,) * 2)


@unittest.skipIf(IS_SANITIZED, "the sanitizer needs terabytes of addresses, and delays each free")
class Memory(unittest.TestCase):
    def assert_peak_below(self, megabytes, program, *options):
        result = run_sonde(*options, "-c", f"{PEAK} {program} (display (peak))")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertLess(int(result.stdout), megabytes)

    def test_symbols_are_collected(self):
        self.assert_peak_below(80, "(repeat 5000000 gensym)")

    def test_a_major_collection_needs_no_second_copy(self):
        self.assert_peak_below(200, """(define kept (make-vector 1000 #f))
            (do ((i 0 (+ i 1))) ((= i 1000)) (vector-set! kept i (make-list 9000 i)))
            (gc)""")

    def test_environments_are_collected(self):
        for sets in "'(scheme base)", "'(except (scheme base) cdr)":
            with self.subTest(sets=sets):
                self.assert_peak_below(70, f"""(repeat 40000 (lambda ()
                    (eval '(define x (make-vector 500 car)) (environment {sets}))))""")

    def test_garbage_is_collected_inside_a_transformer(self):
        self.assert_peak_below(50, f"(define-macro (m) {GARBAGE} 1) (m)")

    def test_garbage_is_collected_between_the_transformers_of_one_form(self):
        self.assert_peak_below(50, f"""(define-macro (m) (length (make-list 20000 0)))
                                       (list {'(m)' * 3000})""")

    def test_garbage_is_collected_in_a_module_that_a_reference_loads(self):
        folder = new_folder(self)
        (folder / "big.scm").write_text(f"""(define-module (big) #:export (x))
                                            {PEAK} {GARBAGE} (define x 1)""")
        self.assert_peak_below(50, "(@ (big) x)", "-L", str(folder))

    def test_a_dead_variable_of_cold_code_does_not_hold_a_stream(self):
        self.assert_peak_below(120, """
            (define (from n) (delay (cons n (from (+ n 1)))))
            (define (nth s n) (if (= n 0) (car (force s)) (nth (cdr (force s)) (- n 1))))
            (define (main) (let ((s (from 0))) (+ 1 (nth s 5000000))))
            (main)""")

    def test_too_many_live_symbols_are_an_error_that_can_be_caught(self):
        result = run_sonde("--heap-limit=16M", "-c", """
            (define long (make-string 2000 #\\s))
            (display (catch 'out-of-memory
                       (lambda () (let more ((all '())) (more (cons (gensym long) all))))
                       (lambda _ 'caught)))
            (display (symbol? (gensym long)))""")
        self.assertEqual((result.stdout, result.stderr), ("caught#t", ""))

    def test_more_stores_than_the_remembered_set_holds(self):
        result = run_sonde("--heap-limit=32M", "-c", """
            (define v (make-vector 2000000 #f))
            (gc)
            (vector-fill! v (list 1 2))
            (do ((i 0 (+ i 1))) ((= i 100)) (make-list 50000 0))
            (write (list (vector-ref v 0) (vector-ref v 1999999)))""")
        self.assertEqual((result.stdout, result.stderr), ("((1 2) (1 2))", ""))

    def test_300_megabytes_fit_in_2_gigabytes_of_addresses(self):
        pairs = 300 * 2**20 // 16
        for data in (f"(iota {pairs})", f"(make-vector {2 * pairs - 1} 0)",
                     f"(do ((i 0 (+ i 1)) (l '() (cons i l))) ((= i {pairs}) l))"):
            with self.subTest(data=data):
                result = run_sonde("-c", f"""{PEAK} (define data {data}) (gc)
                                             (repeat 100 (lambda () (make-list 200000 0)))
                                             (gc) (display 'fits)""",
                                   preexec_fn=limited(resource.RLIMIT_AS, 2_000_000))
                self.assertEqual((result.stdout, result.stderr), ("fits", ""))

    def test_the_limits_shrink_under_a_limit_on_data(self):
        for kilobytes, at_least in (8_000_000, 1500), (1_000_000, 50):
            result = run_sonde("-c", "(display (length (iota 1000000))) (make-vector (expt 2 40))",
                               preexec_fn=limited(resource.RLIMIT_DATA, kilobytes))
            self.assertEqual(result.stdout, "1000000")
            self.assertGreater(int(re.search(r"limit of (\d+) MB", result.stderr)[1]), at_least)
