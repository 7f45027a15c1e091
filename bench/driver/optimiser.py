"""What the optimiser costs, and whether it hides anything."""

import math
import re
from pathlib import Path
from typing import Callable, Iterator

from bench.driver.observers import (SHORT_WORK, WORKLOADS, Figure, Measurement, Work, at_repl,
                                    cumulative_percent, find, slowdown, slowdowns)
from bench.driver.process import BenchmarkError, run
from bench.driver.programs import PROGRAMS
from bench.driver.systems import BENCH

RARE_WORK = Work("rare.scm", "(run)", "51969")
HELPERS_ANSWER = str(pow(48271, 4 * 60_000_000, 2147483647))
JIT_MODES = ["off", "on", "eager"]


def count_calls(sonde: Path, repeat: int) -> Iterator[Figure]:
    observed = "{lap}\n,profile #:count-calls? #t {call}\n{lap}"
    yield slowdown(",profile with #:count-calls?", slowdowns(sonde, SHORT_WORK, observed, repeat),
                   "at most 1.4x")


def rare_trace(sonde: Path, repeat: int) -> Iterator[Figure]:
    traced = ",tracepoint rare\n{lap} {call} {lap}\n,untrace rare"
    yield slowdown("tracing a rarely called procedure", slowdowns(sonde, RARE_WORK, traced, repeat),
                   "at most 1.05x")
    # Each turn defines the procedures anew, so that its plain call has never been traced.
    definitions = (WORKLOADS / RARE_WORK.file).read_text(encoding="utf-8")
    untraced = ",tracepoint rare\n{call}\n,untrace rare\n{lap} {call} {lap}\n" + definitions
    yield slowdown("  after ,untrace", slowdowns(sonde, RARE_WORK, untraced, repeat),
                   "at most 1.02x")


def inlined_shares(sonde: Path, repeat: int) -> Iterator[Figure]:
    typed = ",profile (helpers 2147483647)\n,jit heavy\n,jit light"
    outputs = [at_repl(sonde, "helpers.scm", typed, HELPERS_ANSWER).output for _ in range(repeat)]
    if any(output.count("Inlined in unit") < 2 for output in outputs):
        raise BenchmarkError("the helpers were not inlined")
    for name, percent in {"heavy": 75, "light": 25}.items():
        yield Figure(f"inlined helper with {percent}% of the work",
                     [cumulative_percent(output, name) for output in outputs], "{:.1f}%",
                     "within 5 points")


def after_loading(sonde: Path, program: Path, typed: str, mode: str = "on") -> tuple[str, float]:
    prelude = BENCH / "preludes" / "sonde.scm"
    result = run([sonde, f"--jit={mode}", "-q", "-l", prelude, "-l", program], typed)
    return result.output, result.cpu_seconds


def lasting_a_second(sonde: Path, program: Path, typed: Callable[[int], str]) -> tuple[str, float]:
    """`typed` is given how many times to run the program."""
    times = 1
    while True:
        output, seconds = after_loading(sonde, program, typed(times))
        if seconds >= 1:
            return output, seconds
        times = math.ceil(times * 1.2 / seconds)


def compile_share(sonde: Path, _repeat: int) -> Iterator[Figure]:
    runs = [lasting_a_second(sonde, program, lambda times: "(main)\n" * times + ",jit\n")
            for program in PROGRAMS.values()]
    shares = [float(find(r"^Units compiled: \d+, in ([\d.]+)", output)) / seconds
              for output, seconds in runs]
    yield Figure("compiling, over the programs", shares, "{:.2%}", "each under 5%",
                 are_repeats=False)


def call_counts(table: str) -> list[tuple[str, str]]:
    return sorted(re.findall(r"(?m)^(?: +[\d.]+){4} +(\d+)  \S+ +(\S+)$", table))


def percents_of(name: str, table: str) -> list[float]:
    return [float(percent) for percent in re.findall(rf"(?m)^ *([\d.]+) [\d. ]+ {name} ", table)]


def whole_stacks(sonde: Path, _repeat: int) -> Iterator[Figure]:
    """A stack is whole if it reaches `root`. Counts that differ between modes are an error."""
    def profiled(times: int) -> str:
        return f"(define (root) (list (main)))\n,pr (root) #:loop {times}\n,report tree\n"

    broken, own = [], []
    for name, program in PROGRAMS.items():
        counts = [call_counts(after_loading(sonde, program, ",pr (main) #:count-calls? #t\n",
                                            mode)[0]) for mode in JIT_MODES]
        if not counts[0] or any(other != counts[0] for other in counts):
            raise BenchmarkError(f"the call counts of {name} differ between {JIT_MODES}")
        output = lasting_a_second(sonde, program, profiled)[0]  # So that a sample is 0.1%.
        flat, tree = output.split("Sample count", 1)
        own.append(sum(percents_of("<profiler>", flat)))
        broken.append(max(0, 100 - percents_of("root", tree)[0] - own[-1]))
    yield Figure("time without a whole stack", broken, "{:.2f}%", "each under 0.5%",
                 are_repeats=False)
    yield Figure("  besides, in the profiler itself", own, "{:.2f}%", are_repeats=False)


MEASUREMENTS: dict[str, Measurement] = {
    "count-calls": count_calls,
    "rare-trace": rare_trace,
    "inlined-shares": inlined_shares,
    "compiling": compile_share,
    "stacks": whole_stacks,
}
