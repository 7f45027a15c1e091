"""Times Sonde beside Guile and Chez Scheme, and measures what observing a program costs."""

import argparse
import sys
from pathlib import Path

from bench.driver import (attaching, beside, coverage, debugging, editors, heap, latency, limits,
                          objects, observers, optimiser, programs, recordings, regressions,
                          tail_callers, threads, viewer, web)
from bench.driver.process import BenchmarkError
from bench.driver.systems import all_systems

TABLES = {"limits": limits.MEASUREMENTS,
          "threads": threads.MEASUREMENTS,
          "heap": heap.MEASUREMENTS,
          "web": web.MEASUREMENTS,
          "regressions": regressions.MEASUREMENTS,
          "latency": latency.MEASUREMENTS,
          "goops": objects.MEASUREMENTS,
          "observers": observers.OBSERVERS, "optimiser": optimiser.MEASUREMENTS,
          "recordings": recordings.MEASUREMENTS, "viewer": viewer.MEASUREMENTS,
          "coverage": coverage.MEASUREMENTS, "debugging": debugging.MEASUREMENTS,
          "tail-callers": tail_callers.MEASUREMENTS, "attaching": attaching.MEASUREMENTS,
          "editors": editors.MEASUREMENTS}
GROUPS = {"programs": list(programs.PROGRAMS), **{name: list(TABLES[name]) for name in TABLES}}
NAMES = [name for names in GROUPS.values() for name in names]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench.driver", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", default=list(GROUPS),
                        help=f"what to run: {', '.join([*GROUPS, *NAMES])} (default: all)")
    parser.add_argument("--repeat", type=int, default=3, metavar="N",
                        help="scales the least number of runs of each, and the time for which an "
                        "interval is narrowed (default: %(default)s)")
    parser.add_argument("--build", type=Path, default=Path("build"), metavar="DIR",
                        help="the directory that holds sonde (default: %(default)s)")
    parser.add_argument("--beside", type=Path, metavar="DIR",
                        help="compare with the sonde in another build directory, and do no more")
    arguments = parser.parse_args()
    for name in arguments.names:
        if name not in GROUPS and name not in NAMES:
            parser.error(f"no benchmark is named {name!r}; there are: {', '.join(NAMES)}")
    if arguments.repeat < 1:
        parser.error(f"--repeat must be at least 1, not {arguments.repeat}")
    for build in arguments.build, arguments.beside:
        if build and not (build / "sonde").is_file():
            parser.error(f"{build / 'sonde'} does not exist; run make first")
    return arguments


def chosen(group: str, names: list[str]) -> list[str]:
    return [name for name in GROUPS[group] if group in names or name in names]


def main() -> None:
    arguments = parse_arguments()
    build = arguments.build.resolve()
    sonde = build / "sonde"
    program_names = chosen("programs", arguments.names)
    try:
        if arguments.beside:
            beside.compare(sonde, arguments.beside.resolve() / "sonde", build / "bench",
                           arguments.repeat)
            return
        if program_names:
            programs.compare(program_names, all_systems(sonde), build / "bench", arguments.repeat)
        for group, table in TABLES.items():
            measurements = [table[name] for name in chosen(group, arguments.names)]
            if measurements:
                print()
                observers.measure(group.capitalize(), measurements, sonde, arguments.repeat)
    except BenchmarkError as problem:
        sys.exit(f"bench: {problem}")


if __name__ == "__main__":
    main()
