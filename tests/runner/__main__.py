"""Runs the tests in parallel: python3 -m tests.runner [WORD...]. See docs/testing.md."""

import argparse
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from tests.runner.cases import KINDS, MODES, Case, Result, Settings, Verdict, find_cases


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m tests.runner", description="Runs the tests.")
    parser.add_argument("words", nargs="*", help="run only tests whose names contain one of these")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--modes", default=",".join(MODES), help="default: %(default)s")
    parser.add_argument("--kinds", default=",".join(KINDS), help="default: %(default)s")
    parser.add_argument("--jit", choices=["yes", "no"], default="yes", help="as in the build")
    parser.add_argument("--jobs", "-j", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--timeout", type=float, default=400, help="seconds for each test")
    parser.add_argument("--verbose", "-v", action="store_true", help="list each test and its time")
    arguments = parser.parse_args()
    for chosen, known in ((arguments.modes, list(MODES)), (arguments.kinds, list(KINDS))):
        for name in set(chosen.split(",")) - set(known):
            parser.error(f"{name!r} is not one of {', '.join(known)}")
    return arguments


def report(case: Case, result: Result, verbose: bool) -> None:
    if verbose or result.verdict is not Verdict.PASSED:
        print(f"{result.verdict.name} {case.name} ({result.seconds:.2f} s)", flush=True)
    for line in result.details:
        print("    " + line)


def heed_signals() -> None:
    """Sonde ignores what it inherits as ignored, and a background job or nohup ignores these."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number in signal.SIGQUIT, signal.SIGHUP, signal.SIGTERM:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)


def main() -> int:
    heed_signals()
    arguments = parse_arguments()
    settings = Settings(
        build=arguments.build.resolve(),
        modes=arguments.modes.split(","),
        has_jit=arguments.jit == "yes",
        timeout=arguments.timeout,
    )
    cases = [
        case
        for case in find_cases(settings, arguments.kinds.split(","))
        if not arguments.words or any(word in case.name for word in arguments.words)
    ]
    verdicts = []
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for case, result in zip(cases, pool.map(partial(Case.run, settings=settings), cases)):
            report(case, result, arguments.verbose)
            verdicts.append(result.verdict)
    if not cases:
        print("No test matches.")
    print(f"{verdicts.count(Verdict.PASSED)} passed, {verdicts.count(Verdict.FAILED)} failed")
    return 1 if Verdict.FAILED in verdicts or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
