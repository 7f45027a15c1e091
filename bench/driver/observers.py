"""What it costs to observe a program, and to start. Each measurement yields its figures."""

import math
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterator

from bench.driver.intervals import (FEWEST, SECONDS_PER_REPEAT, Estimate, Ratios, estimate,
                                    geometric_estimate)
from bench.driver.process import BenchmarkError, Command, Run, require_answer, run, start
from bench.driver.systems import BENCH, GUILE, guile_command

WORKLOADS = BENCH / "workloads"
HERTZ = 997
BUSY_ANSWER = "102334155"
SPLIT_ANSWER = str(pow(48271, 400 * 100 * 10007, 2147483647))
TRACED_ANSWER = "514229"
TRACED_LINES = 2 * 1_664_079
FOREIGN_CALLS = 20_000_000
STARTS_PER_REPEAT = 10
PAIRS_PER_REPEAT = 15
LAP = '(define (lap) (format #t "lap ~a~%" (get-internal-run-time)) (values))\n'
PROFILED = f"{{lap}}\n,profile #:hz {HERTZ} {{call}}\n{{lap}}"
PAIRS_PER_PROCESS = 6
WIDEST_MARGIN = 0.05  # As a share of the goal.


@dataclass(frozen=True)
class Figure:
    label: str
    samples: list[float]
    style: str  # How to format one of them.
    goal: str = ""
    are_repeats: bool = True  # If they are of different things, as programs, they show a range.
    combined: Estimate | None = None  # What stands for them, if not their own median.
    margin: float = math.inf  # An interval that is no narrower is marked.


Measurement = Callable[[Path, int], Iterator[Figure]]


def find(pattern: str, output: str) -> str:
    match = re.search(pattern, output, re.MULTILINE)
    if match is None:
        raise BenchmarkError(f"nothing matches {pattern!r} in:\n{output}")
    return match[1]


def at_repl(sonde: Path, workload: str, typed: str, answer: str) -> Run:
    """Types a workload's definitions, and then `typed`, at a new REPL."""
    definitions = (WORKLOADS / workload).read_text(encoding="utf-8")
    result = run([sonde, "-q"], f"{definitions}{typed}\n")
    require_answer([sonde], find(r"^\$1 = (.*)$", result.output), answer)
    return result


@dataclass(frozen=True)
class Work:
    file: str
    call: str
    answer: str
    setup: str = ""  # Typed once, before the turns.


SHORT_WORK = Work("busy.scm", "(busy 0 37)", "24157817")
CONSING_WORK = Work("consing.scm", "(churn 12000)", "49140000")
DEEP_WORK = Work("busy.scm", "(busy 1000000 40)", BUSY_ANSWER)


def slowdowns(sonde: Path, work: Work, observed: str, repeat: int,
              pairs: int = PAIRS_PER_REPEAT, seconds: float = SECONDS_PER_REPEAT) -> Ratios:
    """CPU time of `observed`, in which {call} and {lap} stand, over that of the plain call.

    The two take turns in one process, since the machine's speed drifts from second to second, and
    each goes first in every other pair. `pairs` and `seconds` are for each repeat.
    """
    plain = f"(lap) {work.call} (lap)\n"
    watched = observed.format(call=work.call, lap="(lap)") + "\n"
    count = 2 * math.ceil(min(repeat * pairs, PAIRS_PER_PROCESS) / 2)
    typed = f"{LAP}{work.setup}{work.call}\n{(plain + watched + watched + plain) * (count // 2)}"

    def batch() -> list[float]:
        output = at_repl(sonde, work.file, typed, work.answer).output
        if set(re.findall(r"(?m)^\$\d+ = (.*)$", output)) != {work.answer}:
            raise BenchmarkError(f"not every answer is {work.answer} in:\n{output}")
        laps = [int(lap) for lap in re.findall(r"(?m)^lap (\d+)$", output)]
        times = [end - began for began, end in zip(laps[::2], laps[1::2])]
        return [ratio for a, b, c, d in zip(*(times[i::4] for i in range(4)))
                for ratio in (b / a, c / d)]

    return Ratios(batch, repeat * pairs, repeat * seconds)


def margin_of(goal: str) -> float:
    """The room that a goal such as "at most 1.03x" leaves."""
    bound = re.search(r"([\d.]+)x", goal)
    limit = float(bound[1]) if bound else 1
    return min(abs(limit - 1) or math.inf, WIDEST_MARGIN * limit)


def slowdown(label: str, ratios: list[float], goal: str) -> Figure:
    """Ratios that can take more pairs do, until the interval is narrower than the goal's margin."""
    margin = margin_of(goal)
    if isinstance(ratios, Ratios):
        ratios.refine(lambda so_far: so_far.width < margin)
    return Figure(label, ratios, "{:.3f}x", goal, margin=margin)


def mean_slowdown(label: str, parts: list[Estimate], goal: str) -> Figure:
    return Figure(label, [part.middle for part in parts], "{:.3f}x", goal,
                  combined=geometric_estimate(parts), margin=margin_of(goal))


def delivered_share(profiled: Run) -> float:
    """Judged by the CPU time that the kernel reports, not by the profiler's own."""
    return int(find(r"^Sample count: (\d+)", profiled.output)) / (HERTZ * profiled.cpu_seconds)


def idle_tracepoint(sonde: Path, repeat: int) -> Iterator[Figure]:
    observed = ",tracepoint idle\n{lap} {call} {lap}\n,untrace idle"
    yield slowdown("a tracepoint on an idle procedure",
                   slowdowns(sonde, SHORT_WORK, observed, repeat), "at most 1.02x")


def profile(sonde: Path, repeat: int) -> Iterator[Figure]:
    yield slowdown(f",profile at {HERTZ} Hz", slowdowns(sonde, SHORT_WORK, PROFILED, repeat),
                   "at most 1.03x")
    typed = f",profile #:hz {HERTZ} #:loop 4 (busy 0 40)"
    shares = [delivered_share(at_repl(sonde, "busy.scm", typed, BUSY_ANSWER))
              for _ in range(repeat)]
    yield Figure("  samples delivered", shares, "{:.1%}", "at least 95%")


def deep_profile(sonde: Path, repeat: int) -> Iterator[Figure]:
    yield slowdown(",profile a million frames deep", slowdowns(sonde, DEEP_WORK, PROFILED, repeat),
                   "at most 1.15x")


def allocation_profile(sonde: Path, repeat: int) -> Iterator[Figure]:
    observed = PROFILED.replace(",profile", ",profile #:mode alloc")
    yield slowdown(",profile in alloc mode", slowdowns(sonde, CONSING_WORK, observed, repeat),
                   "at most 1.05x")


def cumulative_percent(table: str, name: str) -> float:
    """Unlike self time, it includes any built-in that the procedure calls."""
    seconds = float(find(rf"^ *[\d.]+ +([\d.]+) [\d. ]+ {name} ", table))
    return 100 * seconds / float(find(r"^Total time: ([\d.]+)", table))


def split(sonde: Path, repeat: int) -> Iterator[Figure]:
    tables = [at_repl(sonde, "split.scm", ",profile (split)", SPLIT_ANSWER).output
              for _ in range(repeat)]
    for name, percent in {"sixty": 60, "thirty": 30, "ten": 10}.items():
        shares = [cumulative_percent(table, name) for table in tables]
        yield Figure(f"share reported for {percent}% of the work", shares, "{:.1f}%",
                     "within 3 points")


def trace_rate(sonde: Path) -> float:
    command: list[str | Path] = [sonde, "trace", WORKLOADS / "traced.scm"]
    with tempfile.TemporaryFile() as log:
        result = run(command, errors=log)
        log.seek(0)
        lines = sum(line.startswith(b"trace: ") for line in log)
    require_answer(command, result.output, TRACED_ANSWER)
    if lines != TRACED_LINES:
        raise BenchmarkError(f"the trace has {lines} lines, not {TRACED_LINES}")
    return lines / result.elapsed_seconds


def full_trace(sonde: Path, repeat: int) -> Iterator[Figure]:
    rates = [trace_rate(sonde) / 1e6 for _ in range(repeat * STARTS_PER_REPEAT)]
    yield Figure("trace to a file, lines a second", rates, "{:.2f} M", "at least 8 M")


def startup(sonde: Path, repeat: int) -> Iterator[Figure]:
    program = "(begin (display (+ 1 2)) (newline) ({flush}) (read-char))"
    pairs = [(start([sonde, "-c", program.format(flush="flush-output-port")], "3"),
              start([GUILE, "-c", program.format(flush="force-output")], "3"))
             for _ in range(repeat * STARTS_PER_REPEAT)]
    yield Figure("start-up to first result", [ours.elapsed_seconds * 1e3 for ours, _ in pairs],
                 "{:.1f} ms", "under 10 ms, and Guile's")
    yield Figure("  Guile", [theirs.elapsed_seconds * 1e3 for _, theirs in pairs], "{:.1f} ms")
    yield Figure("peak memory by then", [ours.peak_bytes / 1e6 for ours, _ in pairs],
                 "{:.1f} MB", "under 15 MB, and Guile's")
    yield Figure("  Guile", [theirs.peak_bytes / 1e6 for _, theirs in pairs], "{:.1f} MB")


def nanoseconds_a_call(command: Command) -> float:
    result = run(command)
    require_answer(command, result.output, str(FOREIGN_CALLS))
    return result.cpu_seconds / FOREIGN_CALLS * 1e9


def foreign_call(sonde: Path, repeat: int) -> Iterator[Figure]:
    program = WORKLOADS / "foreign.scm"
    ours: Command = [sonde, program]
    with tempfile.TemporaryDirectory() as directory:
        theirs = guile_command(Path(shutil.copy(program, directory)))
        pairs = [(nanoseconds_a_call(ours), nanoseconds_a_call(theirs)) for _ in range(repeat)]
    yield Figure("a foreign call to abs", [cost for cost, _ in pairs], "{:.1f} ns",
                 "at most Guile's")
    yield Figure("  Guile", [cost for _, cost in pairs], "{:.1f} ns")


OBSERVERS: dict[str, Measurement] = {
    "tracepoint": idle_tracepoint,
    "profile": profile,
    "deep-profile": deep_profile,
    "alloc-profile": allocation_profile,
    "split": split,
    "trace": full_trace,
    "startup": startup,
    "foreign": foreign_call,
}


def print_row(label: str, middle: str, spread: str, count: str, goal: str) -> None:
    print(f"{label:<42}{middle:>9}  {spread:<24}{count:>4}  {goal}".rstrip(), flush=True)


def print_figure(figure: Figure) -> None:
    """Where there is no interval, the range stands in brackets. `?` marks a wide interval."""
    samples, show = figure.samples, figure.style.format
    found = figure.combined or estimate(samples)
    if figure.combined or (figure.are_repeats and len(samples) >= FEWEST):
        spread = f"{show(found.low)} to {show(found.high)}{'?' * (found.width >= figure.margin)}"
    else:
        spread = f"({show(min(samples))} to {show(max(samples))})" if len(samples) > 1 else ""
    print_row(figure.label, show(found.middle), spread, str(len(samples)), figure.goal)


def measure(title: str, measurements: list[Measurement], sonde: Path, repeat: int) -> None:
    print_row(title, "median", "95% interval (or range)", "of", "goal")
    for measurement in measurements:
        for figure in measurement(sonde, repeat):
            print_figure(figure)
