"""Runs the benchmarks at 10,000 Hz, with a tiny nursery, and hooks and threads that come and go."""

import argparse
import itertools
import re
import sys
import tempfile
from pathlib import Path

from bench.driver.process import BenchmarkError, Command, require_answer, run
from bench.driver.programs import PROGRAMS, expected_answer
from bench.driver.systems import BENCH

PROCEDURE_NAME = re.compile(r"^\(define \(([^\s()]+)", re.MULTILINE)
# A run has hung after this many seconds. Load stretches only the second, which is for a deadlock.
CPU_LIMIT = 120
ELAPSED_LIMIT = 3600


def soak_once(sonde: Path, program: Path, seed: int, folder: Path) -> tuple[int, int]:
    """The counts of samples taken and of hooks attached."""
    text = program.read_text(encoding="utf-8")
    names = " ".join(PROCEDURE_NAME.findall(text))
    prelude = (BENCH / "preludes" / "sonde.scm").read_text(encoding="utf-8")
    source = folder / program.name
    source.write_text(f"(import (soak))\n{prelude}{text}(soak main '({names}) {seed})\n",
                      encoding="utf-8")
    command: Command = ["prlimit", f"--cpu={CPU_LIMIT}",
                        sonde, "--stress=nursery,threads", "-L", BENCH / "workloads", source]
    answer, _, counts = run(command, time_limit=ELAPSED_LIMIT).output.rstrip().rpartition("\n")
    require_answer(command, answer, expected_answer(program))
    samples, hooks = counts.split()
    return int(samples), int(hooks)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench.driver.soak", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="PROGRAM", help="all by default")
    parser.add_argument("--sonde", type=Path, default=Path("build/sonde"))
    parser.add_argument("--samples", type=int, default=5_000_000, help="stop after this many")
    parser.add_argument("--seed", type=int, default=1, help="of the first run")
    arguments = parser.parse_args()
    for name in set(arguments.names) - set(PROGRAMS):
        parser.error(f"there is no program {name}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    samples = hooks = 0
    with tempfile.TemporaryDirectory() as folder:
        for runs, name in enumerate(itertools.cycle(arguments.names or PROGRAMS), start=1):
            seed = arguments.seed + runs - 1
            try:
                taken, attached = soak_once(arguments.sonde, PROGRAMS[name], seed, Path(folder))
            except BenchmarkError as problem:
                sys.exit(f"{problem}\nTo repeat it: make soak SOAK='--seed {seed} {name}'")
            samples += taken
            hooks += attached
            print(f"{name:<15}{runs:>6} runs{samples:>12,} samples{hooks:>10,} hooks", flush=True)
            if samples >= arguments.samples:
                return


if __name__ == "__main__":
    main()
