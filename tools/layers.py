"""Checks the includes of the C sources against the layers of docs/internals/architecture.md."""

import re
import sys
from pathlib import Path
from typing import Iterator

# Lowest first. A folder may include from its own row and from those before it. A file belongs to
# the longest of these that its path starts with.
ROWS = [
    ["vm/base"],
    ["vm/object"],
    ["vm/exec"],
    ["vm/number"],
    ["vm/array"],
    ["vm/hash"],
    ["vm/io"],
    ["vm/front"],
    ["vm/builtins"],
    ["vm/jit"],
    ["vm"],
    ["hooks/core"],
    ["hooks/trace", "hooks/debug", "hooks/coverage"],
    ["hooks/bindings"],
    ["profiler/model"],
    ["profiler/sampler"],
    ["profiler/heap"],
    ["profiler/analysis"],
    ["profiler/views", "profiler/query", "profiler/export", "profiler/viewer", "profiler/recording",
     "profiler/perf"],
    ["profiler"],
    ["profiler/scale"],
    ["profiler/bindings"],
    ["repl/session"],
    ["repl/editor"],
    ["repl/loop"],
    ["repl/remote"],
    ["repl/dap"],
    ["repl/commands"],
    ["repl/share", "repl/geiser"],
    ["repl/cli", "embed"],
]

# What each layer offers to the others. Its other headers are private.
PUBLIC = """
vm/api/*.h vm/base/*.h
hooks/core/attachments.h hooks/core/counter.h hooks/core/criterion.h hooks/core/filter.h
hooks/core/hooks.h hooks/core/scope.h hooks/core/shown_frame.h hooks/coverage/report.h
hooks/core/selector.h hooks/debug/tail_callers.h
hooks/debug/level.h hooks/debug/level_scope.h hooks/debug/moves.h hooks/debug/stops.h
hooks/debug/stepper.h hooks/debug/traps.h hooks/trace/flight.h hooks/trace/line.h
hooks/trace/line_kind.h hooks/trace/trace.h
profiler/analysis/label.h profiler/export/export.h profiler/model/profile.h profiler/perf/perf.h
profiler/heap_profiler.h profiler/profiler.h profiler/query/query.h profiler/recording/reader.h
profiler/recording/recording.h profiler/recording/capture.h profiler/recording/trace_capture.h
profiler/scale/scale.h
profiler/sampler/naming.h profiler/sampler/recorder.h profiler/sampler/ticker.h
profiler/viewer/browser.h profiler/viewer/page.h profiler/views/unpack.h profiler/views/view.h
profiler/analysis/source_lines.h profiler/analysis/sums.h
repl/remote/host.h
""".split()

MOST_SOURCES_IN_FOLDER = 21


def row_of(path: Path) -> int | None:
    rows = {Path(folder): index for index, row in enumerate(ROWS) for folder in row}
    return next((rows[folder] for folder in path.parents if folder in rows), None)


def complaints_about(source: Path) -> Iterator[str]:
    own_row = row_of(source)
    if own_row is None:
        yield f"{source}: its folder is in no row of {Path(__file__).name}"
        return
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if not (include := re.match(r'#include "(.*)"', line)):
            continue
        header = Path(include[1])
        if (row_of(header) or 0) > own_row:
            yield f"{source}:{number}: {header} is in a higher layer"
        elif header.parts[0] != source.parts[0] and not any(map(header.match, PUBLIC)):
            yield f"{source}:{number}: {header} is private to {header.parts[0]}/"


def complaints() -> Iterator[str]:
    layers = sorted({Path(folder).parts[0] for row in ROWS for folder in row})
    sources = [source for layer in layers for source in sorted(Path(layer).rglob("*.[ch]"))]
    for source in sources:
        yield from complaints_about(source)
    for folder in sorted({source.parent for source in sources}):
        if len(list(folder.glob("*.c"))) > MOST_SOURCES_IN_FOLDER:
            yield f"{folder}: it has over {MOST_SOURCES_IN_FOLDER} .c files; group them by job"


if __name__ == "__main__":
    sys.exit("\n".join(complaints()) or None)
