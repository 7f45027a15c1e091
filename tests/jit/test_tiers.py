"""Random programs give the same output and hook events in every tier.

SONDE_PROGRAMS sets how many programs run, and SONDE_SEED the first one's seed.
"""
import os
import random
import unittest

from tests.support import run_sonde

REFERENCE = ["--jit=off"]
TIERS = (["--jit=on"], ["--jit=eager"], ["--jit=eager", "--stress=deoptimize"],
         ["--jit=eager", "--stress=collect,stack"])
BATCH = 10  # Programs to a process.

PRELUDE = """
(import (sonde hooks))
(define-record-type cell (make-cell a b) cell? (a cell-a set-cell-a!) (b cell-b))
(define shared 0)
(define table (vector 1 2.5 3 4))
(define bytes (bytevector 1 2 3 4))
(define text (string #\\a #\\b #\\λ #\\d))
(define (tame x) (if (and (real? x) (or (inexact? x) (< -1e30 x 1e30)))
                     (if (exact? x) (round x) x)
                     7))
(define (ordered? a b) (and (not (eqv? a b)) (or (zero? a) (< a b))))
(define (either a b) (cond ((negative? a) #f) ((ordered? a b) a) (else (ordered? b 3))))
(define (counts-to? n limit)
  (or (not (< n 3)) (and (< n limit) (< -2 n) (counts-to? (+ n 1) limit))))
(define unwrap
  (let ()
    (define-record-type wrapper (wrap x) wrapper? (x wrapped))
    (lambda (x) (let ((w (if (eqv? x 4) x (wrap x)))) (if (wrapper? w) (wrapped w) w)))))
(define (call f . arguments) (apply f arguments))

;; Every few calls of `toggle!`, hooks come or go. Their events, and the stack at each, are summed.
(define hooks '())
(define ticks 0)
(define events 0)
(define (note! . items)
  (string-for-each (lambda (c) (set! events (modulo (+ (* events 31) (char->integer c)) 1000003)))
                   (call-with-output-string (lambda (port) (write items port)))))
(define (stack frame)
  (if frame (cons (frame-source frame) (stack (frame-previous frame))) '()))
(define (toggle! period . procedures)
  (set! ticks (+ ticks 1))
  (when (= 0 (modulo ticks period))
    (for-each detach-hook hooks)
    (set! hooks
          (if (pair? hooks)
              '()
              (list (attach-hook 'apply (lambda (f) (note! (frame-arguments f) (stack f)))
                                 #:only procedures)
                    (attach-hook 'return (lambda (f) (note! (frame-return-values f)))
                                 #:only procedures))))))

(define (report times f . arguments)
  (do ((i 0 (+ i 1))) ((= i times))
    (write (guard (e (#t (error-object-message e))) (apply f arguments)))
    (display " "))
  (write (list shared table bytes events))
  (newline))
"""

FIXNUMS = ["0", "1", "2", "3", "-1", "4", "-7", "100", "1152921504606846975", "4294967296"]
FLOATS = ["0.5", "-0.0", "2.0", "1e200", "1e-200", "-3.25", "+nan.0", "+inf.0"]
OTHERS = ["#f", "'(1)", "car", '"text"', "1/2"]
UNARY = ["-", "abs", "1+", "1-", "inexact", "tame", "square", "unwrap", "floor", "round"]
BINARY = ["+", "+", "-", "-", "*", "min", "max", "/"]
INTEGER = ["quotient", "floor-quotient", "remainder", "modulo", "logand", "logxor", "logior"]
ORDER = ["<", ">", "=", "<=", ">=", "eqv?", "equal?", "ordered?", "either", "counts-to?"]
SIGN = ["zero?", "positive?", "negative?", "pair?", "not", "number?", "exact-integer?", "exact?"]


class Generator:
    """Expressions are nearly always numbers, so that most programs run to their end."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.constants = self.random.choice([FIXNUMS, FIXNUMS[:8], FLOATS, FIXNUMS + FLOATS] * 2
                                            + [FIXNUMS * 4 + OTHERS])
        self.names = 0
        self.procedures = []

    def fresh(self, count):
        self.names += count
        return [f"v{self.names - i}" for i in range(count)]

    def test(self, scope, depth):
        pick = self.random.choice
        if depth > 0 and self.random.random() < 0.3:
            tests = f"{self.test(scope, depth - 1)} {self.test(scope, depth - 1)}"
            return pick([f"(and {tests})", f"(or {tests})", f"(not (or {tests}))",
                         f"(let ((t (and {tests}))) (eq? t #f))"])
        a, b = self.number(scope, depth - 1), self.number(scope, depth - 1)
        return pick([f"({pick(ORDER)} {a} {b})", f"({pick(SIGN)} {a})",
                     f"(not ({pick(ORDER[5:])} {a} {b}))",
                     f"({pick(ORDER[:5])} {a} {b} {self.number(scope, 0)})"])

    def loop(self, scope, depth):
        name, counter, *variables = self.fresh(2 + self.random.choice([1, 2, 3, 14]))
        inner = scope + variables + [counter]
        starts = " ".join(f"({v} {self.number(scope, 0)})" for v in variables)
        steps = " ".join(self.number(inner, self.random.choice([0, min(depth - 1, 1)]))
                         for _ in variables[1:])
        again = f"({name} (+ {counter} 1) (tame {self.number(inner, depth - 1)}) {steps})"
        if self.random.random() < 0.6:
            again = f"({name} (+ {counter} 1) (+ {variables[0]} {self.number(inner, 1)}) {steps})"
        return (f"(let {name} (({counter} 0) {starts}) "
                f"(if (< {counter} 4) {again} (+ {' '.join(variables)})))")

    def binding(self, scope, depth):
        variables = self.fresh(self.random.choice([1, 2, 3, 13]))
        small = depth - 1 if len(variables) < 4 else min(depth - 1, 1)
        bindings = " ".join(f"({v} {self.number(scope, small)})" for v in variables)
        body = self.number(scope + variables, depth - 1)
        return f"(let ({bindings}) (+ {body} {' '.join(variables)}))"

    def closure(self, scope, depth):
        name, parameter = self.fresh(2)
        procedure = f"(lambda ({parameter}) {self.number(scope + [parameter], depth - 1)})"
        a, b = self.number(scope, depth - 1), self.number(scope, 0)
        return self.random.choice([
            f"(let (({name} {procedure})) (- ({name} {a}) (call {name} {b})))",
            f"(call/cc (lambda ({name}) (+ 1 (if {self.test(scope, 0)} ({name} {a}) {b}))))",
            f"(call-with-values (lambda () (values {a})) {procedure})",
            f"(call-with-values (lambda () (values {a} {b})) (lambda ({name} . _) {name}))",
            f"(call-with-values (lambda () (call values {a} {b})) (lambda ({name} _) {name}))",
            f"(call-with-values (lambda () (call + {a} {b})) {procedure})",
            f"(vector-ref (make-vector 3 {a}) 2)",
            f"(dynamic-wind list (lambda () {a}) (lambda () (set! shared (tame {b}))))",
            f"(let-values ((({name} {parameter}) (values {a} {b}))) (- {name} {parameter}))",
            f"(let* (({name} (list #f 0)) (x (call/cc (lambda (k) (set-car! {name} k) {a}))))"
            f"  (set-car! (cdr {name}) (+ (cadr {name}) 1))"
            f"  (if (< (cadr {name}) 3) ((car {name}) (+ x {b})) x))",
            f"(apply + (map {procedure} (list {a} {b})))", f"(apply {procedure} (list {a}))",
            f"(call (if {self.test(scope, 0)} {self.random.choice(['-', '-', b])} abs) {a})",
            f"(begin (for-each {procedure} (list {a} {b})) {b})"])

    def data(self, scope, depth):
        a, b = self.number(scope, depth - 1), self.number(scope, depth - 1)
        index = self.random.choice(["1", f"(if {self.test(scope, 0)} 0 3)"])
        observed = self.random.choice([name for name, _ in self.procedures]
                                      + ["car", "tame", "ordered?", "not"])
        return self.random.choice([
            f"(car (cons {a} {b}))", f"(cadr (list {a} {b}))", f"(cell-b (make-cell {a} {b}))",
            f"(let ((c (make-cell 0 {a}))) (set-cell-a! c {b}) (cell-a c))",
            f"(begin (vector-set! table {index} (tame {a})) {b})", f"(vector-ref table {index})",
            f"(begin (bytevector-u8-set! bytes {index} {index}) (bytevector-u8-ref bytes 1))",
            f"(char->integer (string-ref text {index}))",
            f"(let* ((p (cons {b} 1)) (q (vector p p)) (x {a})) (+ x (car (vector-ref q 1))))",
            f"(begin (toggle! {self.random.choice([3, 7, 20])} {observed}) {a})",
            f"(begin (set! shared (tame {a})) {b})", f"(+ shared {a})",
            f"(begin (set! {self.random.choice(scope[:2])} (tame {a})) {b})"])

    def number(self, scope, depth):
        pick = self.random.choice
        if depth <= 0:
            return pick(scope[-16:] if self.random.random() < 0.7 else self.constants)

        def sub():
            return self.number(scope, depth - 1 - pick([0, 0, 1]))

        def call():
            name, count = pick(self.procedures or [("max", 2)])
            operands = [self.number(scope, 0) for _ in range(count)]
            return f"({name} {' '.join(pick([operands, operands, operands[:1] * count]))})"

        return pick([
            lambda: f"({pick(UNARY)} {sub()})",
            lambda: f"({pick(BINARY)} {sub()} {sub()})",
            lambda: f"({pick(BINARY[:5])} {sub()} {sub()})",
            lambda: f"({pick(BINARY[:5])} {sub()} {sub()} {sub()})",
            lambda: f"({pick(BINARY if FLOATS[0] in self.constants else INTEGER)} {sub()} {sub()})",
            lambda: f"(if {self.test(scope, depth - 1)} {sub()} {sub()})",
            lambda: f"(or (and {self.test(scope, depth - 1)} {sub()}) {sub()})",
            lambda: self.loop(scope, depth), lambda: self.binding(scope, depth),
            lambda: self.closure(scope, depth), lambda: self.data(scope, depth), call, call])()

    def program(self):
        """Small procedures, which get inlined, and a larger one that is run and reported."""
        lines = []
        for name, depth in zip(self.fresh(4), (1, 2, 2, self.random.choice([2, 3, 4]))):
            parameters = self.fresh(self.random.choice([2, 2, 3, 8]))
            body = self.number(parameters, depth)
            lines.append(f"(define ({name} {' '.join(parameters)}) {body})")
            self.procedures.append((name, len(parameters)))
        first = self.random.choice([3] * 9 + [300])  # Enough, at times, to make it hot.
        for times, choices in ((first, self.constants), (3, FIXNUMS), (3, FLOATS + FIXNUMS)):
            arguments = " ".join(self.random.choice(choices) for _ in parameters)
            lines.append(f"(report {times} {name} {arguments})")
        return "\n".join(lines) + "\n"


def batch(first):
    return PRELUDE + "".join(Generator(seed).program() for seed in range(first, first + BATCH))


def run(options, program):
    result = run_sonde(*options, input=program)
    return result.returncode, result.stderr, result.stdout.splitlines()


class Tiers(unittest.TestCase):
    def test_random_programs(self):
        start = int(os.environ.get("SONDE_SEED", "0"))
        for seed in range(start, start + int(os.environ.get("SONDE_PROGRAMS", "100")), BATCH):
            program = batch(seed)
            expected = run(REFERENCE, program)
            self.assertEqual((expected[0], expected[1], len(expected[2])), (0, "", 3 * BATCH), seed)
            for options in TIERS:
                with self.subTest(seed=seed, options=options):
                    self.assertEqual(run(options, program), expected)
