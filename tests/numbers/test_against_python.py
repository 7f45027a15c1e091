"""Seeded random arithmetic and text conversion, with Python's numbers as the reference."""

import math
import operator
import random
import struct
import tempfile
import unittest
from decimal import Decimal
from fractions import Fraction

from tests.support import run_sonde

CASES = 2000


def random_integer(rng):
    """Often next to a power of two, where carries and changes of representation happen."""
    bits = rng.choice([0, 1, 5, 30, 53, 59, 60, 61, 63, 64, 65, 127, 128, 192, 700, 1100])
    magnitude = rng.choice([rng.getrandbits(bits), (1 << bits) + rng.randint(-2, 2)])
    return rng.choice([1, -1]) * magnitude


def random_rational(rng):
    return Fraction(random_integer(rng), random_integer(rng) or 1)


def random_double(rng):
    bits = rng.randrange(2047) << 52 | rng.choice([0, 1, (1 << 52) - 1, rng.getrandbits(52)])
    any_double = struct.unpack("<d", struct.pack("<Q", bits))[0]
    short = float(f"{rng.randrange(10 ** rng.randint(1, 17))}e{rng.randint(-30, 30)}")
    return rng.choice([1, -1]) * rng.choice([any_double, short])


def nearest_double(rational):
    try:
        return float(rational)
    except OverflowError:
        return math.inf if rational > 0 else -math.inf


def read_double(text):
    return float(text.replace("inf.0", "inf"))


def truncated(left, right):
    return math.trunc(Fraction(left, right))


class AgainstPythonTest(unittest.TestCase):
    def setUp(self):
        self.rng = random.Random(1)

    def check(self, cases, read=str):
        """Each case is an expression and its value, to which `read` must turn Sonde's text."""
        with tempfile.NamedTemporaryFile("w", suffix=".scm") as program:
            program.write("(define (show x) (write x) (newline))\n")
            program.writelines(f"(show {expression})\n" for expression, _ in cases)
            program.flush()
            done = run_sonde(program.name)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        for (expression, expected), line in zip(cases, done.stdout.splitlines(), strict=True):
            self.assertEqual(read(line), expected, expression)

    def check_operations(self, operations, make_operand):
        cases = []
        for _ in range(CASES):
            left, right = make_operand(self.rng), make_operand(self.rng) or 3
            name, operation = self.rng.choice(list(operations.items()))
            cases.append((f"({name} {left} {right})", str(operation(left, right))))
        self.check(cases)

    def test_integers(self):
        self.check_operations({
            "+": operator.add, "-": operator.sub, "*": operator.mul, "/": Fraction,
            "floor-quotient": operator.floordiv, "modulo": operator.mod, "quotient": truncated,
            "remainder": lambda left, right: left - right * truncated(left, right),
            "gcd": math.gcd, "lcm": math.lcm, "max": max,
            "logand": operator.and_, "logior": operator.or_, "logxor": operator.xor,
        }, random_integer)

    def test_rationals(self):
        self.check_operations({"+": operator.add, "-": operator.sub, "*": operator.mul,
                               "/": operator.truediv, "min": min}, random_rational)

    def test_shifts(self):
        pairs = [(random_integer(self.rng), self.rng.randint(-70, 70)) for _ in range(CASES)]
        self.check([(f"(ash {n} {count})", n << count if count > 0 else n >> -count)
                    for n, count in pairs], int)

    def test_rounding(self):
        roundings = {"floor": math.floor, "ceiling": math.ceil, "truncate": math.trunc,
                     "round": round}
        rationals = [random_rational(self.rng) for _ in range(CASES // len(roundings))]
        self.check([(f"({name} {x})", rounding(x))
                    for x in rationals for name, rounding in roundings.items()], int)

    def test_inexact_is_nearest(self):
        doubles = [random_double(self.rng) for _ in range(CASES)]
        rationals = [Fraction(x) + Fraction(math.ulp(x)) / 2
                     + Fraction(self.rng.randint(-1, 1), 3 ** 700) for x in doubles]
        rationals += [random_rational(self.rng) for _ in range(CASES)]
        self.check([(f"(inexact {x})", nearest_double(x)) for x in rationals], read_double)

    def test_exact_keeps_the_value(self):
        doubles = [random_double(self.rng) for _ in range(CASES)]
        self.check([(f"(exact {x!r})", str(Fraction(x))) for x in doubles])

    def test_doubles_print_the_shortest_and_nearest_digits(self):
        doubles = [random_double(self.rng) for _ in range(CASES)]
        doubles += [math.ldexp(1, exponent) for exponent in range(-1074, 1024)]
        self.check([(f"{x:.25e}", Decimal(repr(x))) for x in doubles], Decimal)

    def test_doubles_read_back_in_every_radix(self):
        pairs = [(random_double(self.rng), self.rng.randint(2, 36)) for _ in range(CASES)]
        self.check([(f"(string->number (number->string {x!r} {radix}) {radix})", x)
                    for x, radix in pairs], float)
