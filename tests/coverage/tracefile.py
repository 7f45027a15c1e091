"""Running `sonde cover`, and reading the tracefiles that it writes."""

import tempfile
from collections import defaultdict
from pathlib import Path

from tests.support import run_sonde

PROGRAMS = Path(__file__).parent.resolve() / "programs"
TIERS = (["--jit=off"], ["--jit=on"], ["--jit=eager"], ["--jit=eager", "--stress=deoptimize"],
         ["--jit=eager", "--stress=collect,stack"])


def sonde(*arguments, cwd=PROGRAMS, **options):
    return run_sonde(*arguments, cwd=cwd, **options)


class Record:
    """What a tracefile says of one file."""

    def __init__(self, text):
        self.lines = {}
        self.calls = {}
        self.branches = defaultdict(list)  # By line: true, false, true, false... None if untested.
        for line in text.splitlines():
            key, _, value = line.partition(":")
            fields = value.split(",")
            if key == "SF":
                self.path = Path(value)
            elif key == "DA":
                self.lines[int(fields[0])] = int(fields[1])
            elif key == "FNDA":
                self.calls[fields[1]] = int(fields[0])
            elif key == "BRDA":
                self.branches[int(fields[0])].append(None if fields[3] == "-" else int(fields[3]))

    def counts(self, adjust=lambda count: count):
        return ({line: adjust(count) for line, count in self.lines.items()},
                {line: [adjust(count or 0) for count in counts]
                 for line, counts in self.branches.items()},
                {name: adjust(count) for name, count in self.calls.items()})


def reached(count):
    return min(count, 1)


def read_records(path):
    texts = path.read_text(encoding="utf-8").split("end_of_record\n")[:-1]
    return {record.path.name: record for record in map(Record, texts)}


def cover(*arguments, cwd=PROGRAMS):
    """Gives the finished process, and the records by their files' names."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "out.info"
        finished = sonde("cover", "-o", output, *arguments, cwd=cwd)
        return finished, read_records(output)
