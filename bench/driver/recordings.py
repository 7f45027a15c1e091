"""What it costs to write a recording, and to read a large one."""

import tempfile
from pathlib import Path
from typing import Iterator

from bench.driver.intervals import SECONDS_PER_REPEAT, alternating
from bench.driver.observers import (HERTZ, PAIRS_PER_REPEAT, WORKLOADS, Figure, Measurement, find,
                                    slowdown)
from bench.driver.process import BenchmarkError, require_answer, run
from bench.driver.programs import PROGRAMS
from bench.driver.systems import BENCH
from tools.recording import (KINDS, bytes_of, column, compressed, fields, frames, message,
                             read_varint, recording, records, varint)

MILLION = 1_000_000
TEN_MINUTES = 600
MANY_PROCEDURES = ["circuits", "earley", "interpreter", "logic", "polynomials", "reversi",
                   "spreadsheet", "terminal"]
TIMELINE = {KINDS[name] for name in ["samples", "allocations", "collections", "progress", "stall"]}


def record_programs(sonde: Path, path: Path, hertz: int, seconds: float) -> None:
    """Records several of the benchmark programs, which take turns for that much CPU time."""
    names = ["interpreter", "logic", "raytracer", "sorting", "strings", "trees"]
    texts = [(BENCH / "programs" / f"{name}.scm").read_text(encoding="utf-8") for name in names]
    program = path.with_suffix(".scm")
    program.write_text(f"""
        (define mains (list {"".join(f"(let () {text} main)" for text in texts)}))
        (do ((turn 0 (+ turn 1)))
            ((> (get-internal-run-time) (* {seconds} internal-time-units-per-second)))
          ((list-ref mains (modulo turn (length mains)))))""", encoding="utf-8")
    run([sonde, "profile", "--no-report", f"--hz={hertz}", "-o", path, program])


def sample_count(content: bytes) -> int:
    return sum(column(bytes_of(dict(fields(content))[3])))


def later(content: bytes, microseconds: int) -> bytes:
    """The same samples. Only the first one's gap says when they are."""
    (key, gaps), *rest = fields(content)
    first, end = read_varint(bytes_of(gaps))
    signed = (first >> 1 ^ -(first & 1)) + microseconds
    return message([(key, varint(signed << 1 ^ signed >> 63) + bytes_of(gaps)[end:]), *rest])


def make_samples(sonde: Path, path: Path, count: int) -> None:
    """Writes a recording of at least `count` ticks: a real run's, repeated as time goes on."""
    record_programs(sonde, path, 10_000, 4)
    *contents, end = records(path.read_bytes())
    lap = dict(fields(end[1]))[1]
    assert isinstance(lap, int)
    batches = [(content, sample_count(content))
               for kind, content in contents if kind == KINDS["samples"]]
    count -= sum(ticks for _, ticks in batches)
    shift = 0
    while count > 0:
        shift += lap // 1000 + MILLION
        for content, ticks in batches:
            if count > 0:
                contents.append(compressed(KINDS["samples"], later(content, shift)))
            count -= ticks
    path.write_bytes(recording([*contents, end]))


def make_events(sonde: Path, path: Path, count: int) -> None:
    """Writes a recording of the first `count` lines of a trace."""
    run([sonde, "trace", f"--limit={count}", "-o", path, WORKLOADS / "traced.scm"])


def recording_slowdown(label: str, sonde: Path, program: list[str | Path], answer: str, repeat: int,
                       goal: str) -> Figure:
    """Whole processes, so that starting and ending the recording count too."""
    def seconds(*command: str | Path) -> float:
        result = run([sonde, *command, *program])
        require_answer([sonde], result.output, answer)
        return result.cpu_seconds

    with tempfile.TemporaryDirectory() as folder:
        ratios = alternating(lambda: seconds("profile", "--no-report", "-o", Path(folder, "run")),
                             seconds, repeat * PAIRS_PER_REPEAT, repeat * SECONDS_PER_REPEAT)
        return slowdown(label, ratios, goal)


def recording_cost(sonde: Path, repeat: int) -> Iterator[Figure]:
    yield recording_slowdown(f"recording at {HERTZ} Hz", sonde,
                             ["-l", WORKLOADS / "busy.scm", "-c", "(display (busy 0 39))"],
                             "63245986", repeat, "at most 1.03x")


def large_recording_cost(sonde: Path, repeat: int) -> Iterator[Figure]:
    """One program that runs several of the benchmarks in turn."""
    bodies = "".join(f"(let () {PROGRAMS[name].read_text(encoding='utf-8')} (main))\n"
                     for name in MANY_PROCEDURES)
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "large.scm")
        prelude = (BENCH / "preludes" / "sonde.scm").read_text(encoding="utf-8")
        program.write_text(f"{prelude}(display (length (list {bodies})))", encoding="utf-8")
        yield recording_slowdown("  of hundreds of hot procedures", sonde, [program],
                                 str(len(MANY_PROCEDURES)), repeat, "at most 1.04x")


def ten_minutes_of_bytes(data: bytes) -> float:
    """The code once, and all else at the rate of the run's second half."""
    sizes = [(kind, len(frame) + len(varint(len(frame))), content)
             for (frame, _), (kind, content) in zip(frames(data), records(data))]
    ticks = [sample_count(content) if kind == KINDS["samples"] else 0 for kind, _, content in sizes]
    half = len(sizes) // 2
    growth = sum(size for kind, size, _ in sizes[half:] if kind in TIMELINE | {KINDS["contexts"]})
    return len(data) + growth / sum(ticks[half:]) * (TEN_MINUTES * HERTZ - sum(ticks))


def recording_size(sonde: Path, repeat: int) -> Iterator[Figure]:
    sizes = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "run.sonde")
        for _ in range(repeat):
            record_programs(sonde, path, HERTZ, 10)
            sizes.append(ten_minutes_of_bytes(path.read_bytes()) / MILLION)
    yield Figure("ten minutes, projected from 10 s", sizes, "{:.1f} MB", "under 10 MB")


def report_seconds(sonde: Path, path: Path, count: int) -> float:
    result = run([sonde, "report", path])
    if int(find(r"^Sample count: (\d+)", result.output)) < count:
        raise BenchmarkError(f"fewer than {count} samples are in:\n{result.output}")
    return result.cpu_seconds


def report_speed(sonde: Path, repeat: int) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        paths = {count: Path(folder, f"{count}.sonde") for count in [MILLION, 10 * MILLION]}
        for count, path in paths.items():
            make_samples(sonde, path, count)
        pairs = [[report_seconds(sonde, path, count) for count, path in paths.items()]
                 for _ in range(repeat)]
    yield Figure("report of a million samples", [few for few, _ in pairs], "{:.2f} s", "under 1 s")
    yield slowdown("  of ten million", [many / few for few, many in pairs], "at most 12x")


MEASUREMENTS: dict[str, Measurement] = {
    "recording": recording_cost,
    "recording-large": large_recording_cost,
    "recording-size": recording_size,
    "report": report_speed,
}
