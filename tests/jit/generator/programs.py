"""Random programs, each made from a seed."""

import os
import random
import re
from dataclasses import dataclass, replace
from pathlib import Path

from tests.jit.generator import forms

BATCH = 10  # Programs to a process.

FIXNUMS = ["0", "1", "2", "3", "-1", "4", "-7", "100", "1152921504606846975", "4294967296"]
FLOATS = ["0.5", "-0.0", "2.0", "1e200", "1e-200", "-3.25", "+nan.0", "+inf.0"]
NON_NUMBERS = ["#f", "'(1)", "car", '"text"']
PRODUCERS = ["none", "one", "two", "one-or-two", "values", "floor/", "exact-integer-sqrt"]

# Guile 3.0.8 skips a handler that is installed while another runs, against R7RS 6.11.
BANNED_IN_HANDLERS = frozenset(["with-exception-handler", "guard", "catch", "false-if-exception"])
# Its `guard` declines without leaving the extents of its body, against R7RS 4.2.7.
BANNED_WHEN_DECLINED = frozenset(["dynamic-wind"])


def words(text):
    return set(re.findall(r"[^\s()]+", text))


@dataclass(frozen=True)
class Context:
    """What may fill a hole."""
    variables: tuple
    depth: int
    result: str = "number"  # The kind that a {result} stands for.
    banned: frozenset = frozenset()  # Names that must not be used, even by a callee.

    def allowed(self, choices):
        if not self.banned:
            return choices
        return [form for form in choices if not self.banned & words(form)]

    def binding(self, *variables):
        return replace(self, variables=self.variables + variables)

    def at_most(self, depth):
        return replace(self, depth=min(self.depth, depth))

    def deeper(self, levels=1):
        return replace(self, depth=self.depth - levels)


@dataclass(frozen=True)
class Procedure:
    name: str
    arity: int
    uses: set  # The names in its body and in those of its callees.


class Generator:
    """Each kind of hole is filled by the method of that name. A program dwells on only some
    subjects, so that their forms meet each other often. One that is `portable` means the same in
    Guile."""

    def __init__(self, seed, portable):
        self.seed = seed
        self.portable = portable
        self.random = random.Random(seed)
        self.pick = self.random.choice
        mixed = FIXNUMS * 4 + ["1/2"] + ([] if portable else NON_NUMBERS)
        self.constants = self.pick([FIXNUMS, FIXNUMS[:8], FLOATS, FIXNUMS + FLOATS] * 2 + [mixed])
        self.subjects = self.pick([
            [], [], ["control"], ["control"], ["values"], ["values"], ["identity"],
            ["control", "values"], ["control", "values", "identity"]])
        self.names = 0
        self.procedures = []

    def fresh(self, count):
        self.names += count
        return [f"v{self.names - i}" for i in range(count)]

    def fill(self, choices, context):
        """One of the forms, with its holes filled."""
        form = self.pick(context.allowed(choices))
        self.names += 1
        form = re.sub(r"\$(\w+)", rf"\g<1>{self.names}", " ".join(form.split()))

        def hole(match):
            kind, *variables = match[1].split()
            if kind in forms.WORDS:
                return self.pick(forms.WORDS[kind])
            inner = context.binding(*variables).deeper(self.pick([1, 1, 2]))
            return getattr(self, kind)(inner)

        return re.sub(r"\{(.*?)\}", hole, form)

    # ---- Numbers and data

    def leaf(self, context):
        return self.pick(context.variables[-16:] if self.random.random() < 0.7 else self.constants)

    def assigned(self, context):
        return self.pick(context.variables[:2])

    def observable(self):
        others = PRODUCERS if "values" in self.subjects else ["car", "tame", "ordered?", "not"]
        return [procedure.name for procedure in self.procedures] + others

    def observed(self, context):
        return self.pick(self.observable())

    def index(self, context):
        return self.fill(forms.INDEXES, context.at_most(0))

    def test(self, context):
        joined = context.depth > 0 and self.random.random() < 0.3
        return self.fill(forms.JOINED_TESTS if joined else forms.TESTS, context)

    def number(self, context):
        context = replace(context, result="number")
        if context.depth <= 0:
            return self.leaf(context)
        if self.subjects and self.random.random() < 0.6:
            return getattr(self, "about_" + self.pick(self.subjects))(context)
        return self.pick([self.arithmetic] * 7 + [self.call] * 2
                         + [self.loop, self.let, self.closure, self.data])(context)

    def arithmetic(self, context):
        division = [] if "0.5" in self.constants else forms.DIVISION
        return self.fill(forms.ARITHMETIC + division, context)

    def closure(self, context):
        return self.fill(forms.CLOSURES, context)

    def data(self, context):
        return self.fill(forms.DATA, context)

    def call(self, context):
        allowed = [each for each in self.procedures if not context.banned & each.uses]
        callee = self.pick(allowed or [Procedure("max", 2, set())])
        operands = [self.leaf(context) for _ in range(callee.arity)]
        operands = self.pick([operands, operands, operands[:1] * callee.arity])
        return f"({callee.name} {' '.join(operands)})"

    def loop(self, context):
        name, counter, first, *others = self.fresh(2 + self.pick([1, 2, 3, 14]))
        inner = context.binding(first, *others, counter).deeper()
        starts = " ".join(f"({variable} {self.leaf(context)})" for variable in [first, *others])
        if self.random.random() < 0.6:
            step = f"(+ {first} {self.number(replace(inner, depth=1))})"
        else:
            step = f"(tame {self.number(inner)})"
        steps = " ".join(self.number(inner.at_most(self.pick([0, 1]))) for _ in others)
        return (f"(let {name} (({counter} 0) {starts}) (if (< {counter} 4) "
                f"({name} (+ {counter} 1) {step} {steps}) (+ {first} {' '.join(others)})))")

    def let(self, context):
        variables = self.fresh(self.pick([1, 2, 3, 13]))
        outer = context.deeper() if len(variables) < 4 else context.deeper().at_most(1)
        bindings = " ".join(f"({variable} {self.number(outer)})" for variable in variables)
        body = self.number(context.binding(*variables).deeper())
        return f"(let ({bindings}) (+ {body} {' '.join(variables)}))"

    # ---- Control

    def about_control(self, context):
        tables = [forms.JUMPS, forms.EXTENTS * 3 + forms.FAILURES, forms.HANDLERS, forms.PROMPTS]
        return self.fill(self.pick([each for each in tables if context.allowed(each)]), context)

    def result(self, context):
        """The innermost body jumps, as a rule, so that the forms around it have work to do."""
        if context.depth <= 0 and "control" in self.subjects and self.random.random() < 0.7:
            return self.fill(forms.JUMPS, context)
        return getattr(self, context.result)(context)

    def result_without(self, banned, context):
        return self.result(replace(context, banned=context.banned | banned)
                           if self.portable else context)

    def handler(self, context):
        return self.result_without(BANNED_IN_HANDLERS, context)

    def declined(self, context):
        return self.result_without(BANNED_WHEN_DECLINED, context)

    # ---- Multiple values

    def about_values(self, context):
        if self.random.random() < 0.3:
            return self.several(context)
        return self.fill(forms.RECEIVERS + forms.SINGLE_CONTEXTS, context)

    def several(self, context):
        """An expression with at least one value."""
        return self.producer(forms.SEVERAL, replace(context, result="several"))

    def values(self, context):
        return self.producer(forms.SEVERAL + forms.NO_VALUES * 2, replace(context, result="values"))

    def producer(self, sources, context):
        if context.depth <= 0 or self.random.random() < 0.3:
            return self.fill(sources, context)
        if "control" in self.subjects and self.random.random() < 0.5:
            return self.about_control(context)
        if self.random.random() < 0.2:
            return self.call(context)
        return self.fill(forms.TAILS + forms.EXTENTS, context)

    # ---- The identity of floats

    def about_identity(self, context):
        return self.fill(forms.IDENTITIES, context)

    def boxed(self, context):
        return self.fill(forms.BOXED, context)

    def route(self, context):
        if context.depth < 0:
            return "x"
        return self.fill(forms.ROUTES + ([] if self.portable else forms.COPIES), context)

    # ---- Programs

    def define(self, depth):
        name, *parameters = self.fresh(1 + self.pick([2, 2, 3, 8]))
        body = self.number(Context(tuple(parameters), depth))
        uses = words(body)
        uses = uses.union(*(each.uses for each in self.procedures if each.name in uses))
        self.procedures.append(Procedure(name, len(parameters), uses))
        return f"(define ({name} {' '.join(parameters)}) {body})"

    def report(self, times, constants):
        main = self.procedures[-1]
        arguments = " ".join(self.pick(constants) for _ in range(main.arity))
        return f"(report {times} {main.name} {arguments})"

    def program(self):
        """Small procedures, which get inlined, and a larger one that is run and reported."""
        lines = [f"(start! {self.seed} {'#t' if self.portable else '#f'})"]
        lines += [self.define(depth) for depth in (1, 2, 2, self.pick([2, 3, 4]))]
        times = self.pick([3] * 9 + [300])  # Enough, at times, to make it hot.
        lines.append(self.report(times, self.constants))
        if self.subjects and self.random.random() < 0.5:
            lines.append(f"(toggle! 1 {' '.join(self.random.sample(self.observable(), 4))})")
        lines += [self.report(3, FIXNUMS), self.report(3, FLOATS + FIXNUMS)]
        return "\n".join(lines) + "\n"


def prelude(first="hooks.scm"):
    folder = Path(__file__).parent
    return "".join((folder / name).read_text(encoding="utf-8") for name in (first, "prelude.scm"))


def batch(first_seed, portable=False):
    """The text of BATCH programs, without their prelude."""
    seeds = range(first_seed, first_seed + BATCH)
    return "".join(Generator(seed, portable).program() for seed in seeds)


def first_seeds(default_count):
    """The first seed of each batch, for SONDE_PROGRAMS programs from SONDE_SEED on."""
    start = int(os.environ.get("SONDE_SEED", "0"))
    return range(start, start + int(os.environ.get("SONDE_PROGRAMS", default_count)), BATCH)
