"""Runs the profiler and reads what it prints, as a user's script would."""

import re
from dataclasses import dataclass
from pathlib import Path

from tests.support import run_sonde

PROGRAMS = Path(__file__).parent / "programs"

NUMBERS = r" *(\d+\.\d\d) +(\d+\.\d\d) +(\d+\.\d\d) +(\d+\.\d\d)"
ROW = re.compile(NUMBERS + r"(?: {1,11}(\d+|-))?  ( *)(↳ )?(\|.*\||\S+)  +(\S.*)")
FOOTER = re.compile(
    r"^---\n"
    r"Sample count: (\d+)\n"
    r"Total time: (\d+\.\d\d) seconds \((\d+\.\d\d) seconds in GC\)\n"
    r"Sampling: (\d+) Hz delivered of (\d+) asked \((task clock|CPU timer)\), (\d+) lost, "
    r"shares within ±(\d+\.\d) points$",
    re.M,
)


@dataclass
class Row:
    percent: float
    cumulative: float
    own: float
    gc: float
    calls: str
    depth: int
    name: str
    place: str
    is_tail_call: bool


class Report:
    """The last report in some output. Indexing by name gives the first row of that name."""

    def __init__(self, text):
        self.text = text
        footers = list(FOOTER.finditer(text))
        assert footers, f"no report in:\n{text}"
        samples, total, gc, rate, hz, self.clock, lost, margin = footers[-1].groups()
        self.samples, self.rate, self.hz, self.lost = int(samples), int(rate), int(hz), int(lost)
        self.total, self.gc, self.margin = float(total), float(gc), float(margin)
        table = text[text.rindex("%     cumulative"):footers[-1].start()].splitlines()[2:]
        self.rows = [read_row(line) for line in table if not line.startswith("(")]
        # The runtime's own rows come and go by chance.
        self.names = {row.name for row in self.rows if not row.name.startswith("<")}
        # So do those of built-ins that take little of the time.
        self.own_names = self.names - {row.name for row in self.rows if row.place == "<built-in>"}

    def __getitem__(self, name):
        rows = [row for row in self.rows if row.name == name]
        assert rows, f"no row for {name} in:\n{self.text}"
        return rows[0]


def read_row(line):
    match = ROW.fullmatch(line)
    assert match, f"not a row: {line!r}"
    *numbers, calls, indent, mark, name, place = match.groups()
    return Row(*map(float, numbers), calls, len(indent) // 2, name, place, bool(mark))


def sonde(*arguments, **options):
    options = {"cwd": PROGRAMS} | options
    return run_sonde(*arguments, **options)


def repl(lines, flags=(), **options):
    """What the REPL prints for these lines, with the workloads loaded."""
    finished = sonde(*flags, input=f",load workloads.scm\n{lines}\n", **options)
    assert finished.returncode in (0, 1), f"status {finished.returncode}:\n{finished.stderr}"
    return finished.stdout + finished.stderr


def profile(expression, setup="", after="", samples=400, hz=2000, **options):
    """Profiles an expression, repeated until there are enough samples, however fast it runs."""
    loop = 1
    while True:
        text = repl(f"{setup}\n,pr {expression} #:hz {hz} #:loop {loop}\n{after}", **options)
        taken = 0 if "too short to sample;" in text else Report(text).samples
        if taken >= samples:
            return Report(text)
        loop = int(loop * min(30, 1.3 * samples / max(taken, 1))) + 1


def assert_split(case, **options):
    """Checks the 60:30:10 workload to five standard errors, and returns its report.

    That margin holds for independent samples. So the rounds vary in length, lest they keep step
    with the ticks; and it compares counts, since one tick may carry much system time.
    """
    shares = {"sixty": 0.6, "thirty": 0.3, "ten": 0.1}
    after = "(import (sonde profile))" + "".join(f"""
      (format #t "~%under {name}: ~a~%"
              (apply + (map (lambda (sample) (cdr (assq 'count sample)))
                            (profile-query (last-profile) '(samples (under "{name}"))))))"""
                                                 for name in shares)
    report = profile("(split (+ 50000 (random 100000)))", after=after, **options)
    counts = {name: int(count) for name, count in re.findall(r"under (\w+): (\d+)", report.text)}
    total = sum(counts.values())
    case.assertGreater(total, report.samples / 2, report.text)
    for name, share in shares.items():
        margin = 5 * (share * (1 - share) / total) ** 0.5
        case.assertAlmostEqual(counts[name] / total, share, delta=margin, msg=report.text)
    return report
