"""Lines, bytes, zones, waits and system time go where they belong."""

import subprocess
import time
import unittest
from collections import Counter

from tests.profile.reports import PROGRAMS, sonde
from tests.support import HAS_JIT, SONDE, needs_jit

TIERS = [(), ("--jit=off",), ("--jit=eager",)]
SOURCE = (PROGRAMS / "modes.scm").read_text(encoding="utf-8").splitlines()


def lines_with(text):
    return [str(number) for number, line in enumerate(SOURCE, 1) if text in line]


def table_of(text):
    table = Counter()
    for line in text.splitlines():
        key, value = line.split("\t")
        table[key] += float(value)
    return table


def shown(program, flags=()):
    """The sum for each key that a program shows."""
    finished = sonde(*flags, "-l", "modes.scm", "-c", program)
    assert finished.returncode == 0, finished.stderr
    return table_of(finished.stdout)


class Case(unittest.TestCase):
    def assert_shares(self, table, expected, points):
        whole = sum(expected.values())
        for key, part in expected.items():
            self.assertAlmostEqual(100 * table[key] / table.total(), 100 * part / whole,
                                   delta=points, msg=f"{key} in {table}")


class Lines(Case):
    def test_four_equal_lines_get_a_quarter_each(self):
        """With 4,000 samples the deviation is 0.7 points. A CPU overlaps the first and the last
        step with the loop's own instructions, so each line has many steps."""
        steps = "(modulo (* " * 24 + "x" + " 48271) 2147483647)" * 24
        table = shown("(define (four-lines n) (do ((i 0 (+ i 1)) (x 1 (let* (\n"
                      + f"(x {steps})\n" * 4 + """) x))) ((= i n) x)))
            (show (profile-lines (sampled 4000 (lambda () (four-lines 100000))))
                  line-of (by 'samples))""")
        self.assert_shares(table, dict.fromkeys("2345", 1), 5)


class Allocation(Case):
    """320 MB give about 5,000 samples, and a deviation of 0.6 points at most."""

    PROFILE = "(call-with-profile all-sizes #:mode 'alloc #:loop 20 #:report? #f)"

    def test_bytes_and_objects_by_line_in_every_tier(self):
        truth = {  # Bytes and objects for each call of all-sizes.
            "(define (pair x)": (1_600_000, 100_000),
            "(vector (pair i)": (4_800_000, 100_000),
            "(cons i (cons i i))": (3_200_000, 200_000),
            "(make-vector 799999": (6_400_000, 1),
        }
        for flags in TIERS:
            with self.subTest(flags):
                table = shown(f"""{self.PROFILE}
                    (define rows (profile-allocations (last-profile)))
                    (show rows line-of (by 'bytes))
                    (show rows (lambda (row) (list (line-of row))) (by 'objects))""", flags)
                sizes = Counter({key: sum for key, sum in table.items() if key[0] != "("})
                self.assert_shares(
                    sizes, {lines_with(text)[0]: size for text, (size, _) in truth.items()}, 3)
                self.assertAlmostEqual(sizes.total() / 320e6, 1, delta=0.08)
                for text, (_, objects) in truth.items():
                    counted = table[f"({lines_with(text)[0]})"]
                    self.assertAlmostEqual(counted / (20 * objects), 1, delta=0.25, msg=text)

    @needs_jit
    def test_it_stays_in_native_code(self):
        table = shown("""(small-objects 100000)
            (show (profile-samples (sampled 200 (lambda () (small-objects 1000000)) #:mode 'alloc))
                  (by 'activity) (by 'samples))""")
        self.assertGreater(table["native"], 10 * table["interpreter"], table)

    def test_samples_and_collections_add_up(self):
        table = shown("""(define p (sampled 300 (lambda () (allocate 200000))))
            (show (profile-samples p) (lambda (row) 'timeline) (by 'self))
            (show (profile-samples p) (by 'activity) (by 'self))
            (show (profile-rows p) (lambda (row) 'rows) (by 'self))
            (show (profile-rows p) (lambda (row) 'rows-gc) (by 'gc))
            (show (list (profile-totals p)) (lambda (row) 'total) (by 'total))
            (show (profile-collections p) (lambda (row) 'freed)
                  (lambda (row) (- (field 'bytes-before row) (field 'bytes-after row))))""")
        self.assertAlmostEqual(table["timeline"], table["total"])
        self.assertAlmostEqual(table["rows"], table["total"])
        self.assertAlmostEqual(table["rows-gc"], table["gc"])
        self.assertGreater(min(table["gc"], table["freed"]), 0)


class Zones(Case):
    def test_samples_have_their_zones_in_every_tier(self):
        """The deviation is 1.6 points; the rest of the margin is for a machine's changing speed."""
        for flags in TIERS:
            with self.subTest(flags):
                table = shown("""(show (profile-zones (sampled 1000 (lambda () (zoned 20000))))
                                       (by 'zone) (by 'samples))""", flags)
                truth = {"default": 1, "escaped": 2, "resumed": 3, "outer": 4}
                self.assert_shares(table, truth, 10)

    def test_ticks_keep_their_zone_when_an_escape_unwinds_it(self):
        table = shown("""(define (leave)
                           (call/cc (lambda (k)
                                      (dynamic-wind list
                                                    (lambda () (with-zone 'in (spin 9000000) (k 0)))
                                                    list))))
                         (show (profile-zones (sampled 200 leave)) (by 'zone) (by 'samples))""")
        self.assert_shares(table, {"in": 1}, 10)


class SystemTime(Case):
    def test_short_system_calls_are_charged_to_their_caller(self):
        """Only the kernel's tick finds the caller, so the calls must take much of a long run."""
        spins = 100000 if HAS_JIT else 5000
        table = shown(f"""(define port (open-binary-input-file "/dev/urandom"))
            (define buffer (make-bytevector 65536))
            (define (work) (read-bytevector! buffer port) (spin (random {2 * spins})))
            (show (profile-activity (sampled 800 work #:hz 2000)) (by 'name)
                  (lambda (row) (field 'system (field 'activity row))))""")
        self.assertGreater(table["read-bytevector!"], table.total() / 2, table)


class WallMode(Case):
    """Only least times are checked, which no load can upset."""

    @staticmethod
    def program(expression):
        return f"""(with-profile (#:mode 'wall #:hz 2000 #:report? #f) {expression})
            (show (profile-activity (last-profile)) (by 'name)
                  (lambda (row) (field 'system (field 'activity row))))"""

    def test_sleeps_and_waits_show_in_full(self):
        table = shown(self.program('(usleep 200000) (c-usleep 200000) (system* "sleep" "0.2")'))
        self.assertGreater(table["usleep"], 0.38, table)  # The built-in and C's.
        self.assertGreater(table["system*"], 0.15, table)

    def test_a_foreign_call_is_not_interrupted(self):
        table = shown("""(with-profile (#:mode 'wall #:hz 10000 #:report? #f)
                           (format #t "result\\t~a~%" (+ 1 (c-usleep 50000))))
                         (show (profile-rows (last-profile)) (by 'name) (by 'samples))""")
        self.assertEqual(table["result"], 1)
        self.assertGreater(table["usleep"], 400)

    def test_a_callback_is_sampled(self):
        table = shown("""(define (slow) (usleep 100000))
            (define call (pointer->procedure int (procedure->pointer int slow '()) '()))
            (with-profile (#:mode 'wall #:report? #f) (call))
            (show (profile-rows (last-profile)) (by 'name) (by 'self))""")
        self.assertGreater(table["usleep"], 0.08, table)

    def test_reads_and_writes_wait_and_lose_nothing(self):
        program = self.program("""(display "ready\\n") (flush-output-port)
            (write-string (make-string 300000 (string-ref (read-line) 0))) (newline)""")
        with subprocess.Popen([SONDE, "-l", "modes.scm", "-c", program], cwd=PROGRAMS, text=True,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            self.assertEqual(process.stdout.readline(), "ready\n")
            time.sleep(0.3)
            print("x", file=process.stdin, flush=True)
            self.assertEqual(process.stdout.read(1), "x")
            time.sleep(0.3)
            self.assertEqual(process.stdout.readline(), "x" * 299999 + "\n")
            table = table_of(process.stdout.read())
        self.assertGreater(min(table["read-line"], table["write-string"]), 0.05, table)

    def test_cpu_mode_counts_no_sleep(self):
        table = shown("""(with-profile (#:report? #f) (usleep 300000))
            (define totals (profile-totals (last-profile)))
            (show '(total elapsed) values (lambda (name) (field name totals)))""")
        self.assertLess(table["total"], table["elapsed"] / 2)
