"""The callers that samples report, tail callers among them, are those that a full trace gives.

SONDE_BENCH_PROGRAMS=all compares every program of bench/, which takes several minutes.
"""
import json
import math
import os
import random
import unittest
from pathlib import Path

from tests.support import HAS_JIT, new_folder, run_sonde

TIERS = ["off", "on", "eager"] if HAS_JIT else ["off"]
BURN = "(define (burn n) (do ((i 0 (+ i 1)) (h 1 (modulo (+ (* h 31) i) 1000003))) ((= i n) h)))"

# Sizes vary, so that no loop keeps step with the sampling clock.
VARIED = """
(define seed 1)
(define (size) (set! seed (modulo (* seed 48271) 2147483647)) (+ 4000 (modulo seed 12000)))
"""

# Prints each chain of named calls that the program makes, tail calls included, with at most
# LONGEST names. An anonymous procedure counts as part of its caller.
TRACER = """
(import (only (sonde hooks) attach-hook frame-procedure-name) (prefix (guile) g:))
(define (trace-chains longest)
  (define root (cons '() (g:make-hash-table)))
  (define known (g:make-hash-table))
  (define stack (list root))
  (define (chain-of names)
    (or (g:hash-ref known names)
        (begin (for-each (lambda (name) (display name) (display " ")) (reverse names))
               (newline)
               (g:hash-set! known names (cons names (g:make-hash-table))))))
  (define (extended chain name)
    (or (g:hashq-ref (cdr chain) name)
        (let ((names (cons name (car chain))))
          (g:hashq-set! (cdr chain) name
                        (chain-of (g:list-head names (min longest (length names))))))))
  (attach-hook 'push-frame (lambda (frame) (set! stack (cons (car stack) stack))))
  (attach-hook 'pop-frame (lambda (frame) (set! stack (cdr stack))))
  (attach-hook 'apply (lambda (frame)
                        (let ((name (frame-procedure-name frame)))
                          (when name (set-car! stack (extended (car stack) name)))))))
"""


def random_program(seed):
    """Procedures that call only later ones, in every manner, so that no chain has a cycle."""
    pick = random.Random(seed).choice
    count = 7

    def call(index):
        callee = f"p{pick(range(index + 1, count))}" if index + 1 < count else "burn"
        return pick([f"({callee} n)", f"({callee} n)", f"(apply {callee} (list n))",
                     f"((vector-ref (vector {callee} burn) (modulo turn 2)) n)",
                     f"(call-with-values (lambda () (values n)) {callee})",
                     f"(call/cc (lambda (k) ({callee} n)))", "(burn n)"])

    def body(index):
        return pick([call(index), f"{call(index)} {call(index)}", f"(+ 1 {call(index)})",
                     f"(if (= 0 (modulo turn 3)) {call(index)} {call(index)})"])

    return "\n".join([BURN, "(define turn 0)",
                      *(f"(define (p{i} n) {body(i)})" for i in range(count)),
                      "(define (main) (do () ((= turn 600)) (set! turn (+ turn 1)) (p0 1500)))"])


class Comparing(unittest.TestCase):
    def traced_chains(self, program, longest):
        source = new_folder(self) / "traced.scm"
        source.write_text(f"{program}\n{TRACER}\n(trace-chains {longest}) (main)")
        result = run_sonde(source)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return {tuple(line.split()) for line in result.stdout.splitlines()}

    def sampled_chains(self, program, tier, names):
        """From each chain of `names` that was sampled to its number of samples."""
        source = new_folder(self) / "sampled.scm"
        source.write_text(f"{program}\n(main)")
        recording = source.with_suffix(".sonde")
        result = run_sonde("profile", f"--jit={tier}", "--hz=5000", "-o", recording, source)
        self.assertEqual(result.returncode, 0, result.stderr)
        profile = json.loads(run_sonde("export", "--format=json", recording).stdout)
        paths, counts = [], {}
        for context in profile["contexts"]:
            procedure = profile["procedures"][context["procedure"]]
            path = paths[context["parent"]] if paths else ()
            # The body of a `guard` is a frame of its own, and still part of the same procedure.
            if (procedure["kind"] == "user" and procedure["name"] in names
                    and path[-1:] != (procedure["name"],)):
                path += (procedure["name"],)
            paths.append(path)
            if path and context["self"]["samples"]:
                counts[path] = counts.get(path, 0) + context["self"]["samples"]
        return counts

    def test_random_programs_have_exactly_the_traced_chains(self):
        for seed in range(int(os.environ.get("SONDE_PROGRAMS", 12))):
            program = random_program(seed)
            traced = self.traced_chains(program, 99)
            names = {name for chain in traced for name in chain}
            for tier in TIERS:
                with self.subTest(seed=seed, tier=tier):
                    sampled = set(self.sampled_chains(program, tier, names))
                    self.assertTrue(sampled)
                    self.assertEqual(sampled - traced, set())

    def test_no_caller_is_false_in_the_benchmarks(self):
        names = os.environ.get("SONDE_BENCH_PROGRAMS", "continuations exceptions ports strings")
        prelude = Path("bench/preludes/sonde.scm").read_text()
        for path in sorted(Path("bench/programs").glob("*.scm")):
            if names == "all" or path.stem in names.split():
                with self.subTest(path.stem):
                    self.check_callers(prelude + path.read_text())

    def check_callers(self, program):
        """Only where a cycle was folded may a caller be an indirect one."""
        chains = self.traced_chains(program, 2)
        calls = {chain for chain in chains if len(chain) == 2}
        reach = {chain[-1]: {b for a, b in calls if a == chain[-1]} for chain in chains}
        for middle in reach:
            for name in reach:
                if middle in reach[name]:
                    reach[name] |= reach[middle]
        sampled = self.sampled_chains(program, TIERS[len(TIERS) // 2], set(reach))
        self.assertTrue(sampled)
        for caller, callee in {pair for path in sampled for pair in zip(path, path[1:])} - calls:
            between = [name for name in reach[caller] if callee in reach[name]]
            self.assertTrue(any(name in reach[name] for name in between), (caller, callee))

    def check_shares(self, program, shares):
        """Each is held to five standard errors of the samples that were taken."""
        for tier in TIERS[:2]:
            counts = self.sampled_chains(BURN + VARIED + program, tier, set(shares))
            total = sum(counts.values())
            for name, share in shares.items():
                with self.subTest(name, tier=tier):
                    seen = sum(count for path, count in counts.items() if name in path) / total
                    margin = 5 * math.sqrt(share * (1 - share) / total)
                    self.assertAlmostEqual(seen, share, delta=margin)

    def test_shares_of_a_direct_chain(self):
        self.check_shares("""
            (define (parse) (burn (size)))
            (define (render) (burn (* 3 (size))))
            (define (page) (parse) (render))
            (define (main) (do ((i 0 (+ i 1))) ((= i 500)) (page)))""",
                          {"main": 1, "parse": 0.25, "render": 0.75})

    def test_shares_of_a_dispatch_table_in_a_loop_of_tail_calls(self):
        self.check_shares("""
            (define (light) (work (size)))
            (define (heavy) (work (* 4 (size))))
            (define handlers (vector light heavy))
            (define left 800)
            (define (work n) (burn n) (dispatch))
            (define (dispatch)
              (set! left (- left 1))
              (when (>= left 0) ((vector-ref handlers (modulo left 2)))))
            (define (main) (dispatch))""", {"main": 1, "light": 0.2, "heavy": 0.8})
