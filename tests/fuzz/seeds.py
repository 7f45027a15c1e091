"""Inputs that are made afresh, so that they keep up with Sonde: pieces of its other tests, and
recordings. Those in corpus/ are added to them."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from tests.runner.cases import TESTS, encode
from tests.runner.expectations import read_transcript

HERE = Path(__file__).resolve().parent
CORPUS = HERE / "corpus"
PIECE_BYTES = 500

RECORDERS = {
    "cpu": ["profile", "--hz", "2000", "--count-calls"],
    "interpreted": ["profile", "--hz", "2000", "--mode", "wall", "--jit=off"],
    "alloc": ["profile", "--mode", "alloc", "--jit=off"],
    "trace": ["trace", "--limit", "40", "--loops"],
    "heap": ["heap", "--strings"],
}


def pieces(text: str) -> Iterator[bytes]:
    """Cuts it between top-level forms. Each piece repeats the imports, and has no comment lines."""
    piece = imports = ""
    for line in text.splitlines(keepends=True):
        if len(piece) > PIECE_BYTES and line.startswith(("(", ",")):
            yield encode(piece)
            piece = imports
        if line.startswith(("(use-modules ", "(import ")) and line.count("(") == line.count(")"):
            imports += line
        piece += "" if line.startswith(";") else line
    yield encode(piece)


def pieces_of_tests(*topics: str) -> Iterator[bytes]:
    for path in sorted(path for topic in topics for path in (TESTS / topic).iterdir()):
        if path.suffix in (".scm", ".repl"):
            text = path.read_text("utf-8", "surrogateescape")
            yield from pieces(text if path.suffix == ".scm" else read_transcript(text).input)


def recordings(sonde: Path, folder: Path) -> Iterator[bytes]:
    output = folder / "seed.sonde"
    for arguments in RECORDERS.values():
        subprocess.run([sonde, *arguments, "-o", output, "recorded.scm"], cwd=HERE / "programs",
                       check=True, capture_output=True)
        yield output.read_bytes()
    output.unlink()


def inputs_for(target: str, sonde: Path, folder: Path) -> Iterator[bytes]:
    if target == "reader":
        yield from pieces_of_tests("reader")
    elif target == "expander":
        yield from pieces_of_tests("syntax", "guile", "libraries")
    elif target == "command":
        yield from (piece for piece in pieces_of_tests("repl", "debug") if b"\n," in piece)
    elif target == "recording":
        yield from recordings(sonde, folder)


def write_seeds(target: str, sonde: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(inputs_for(target, sonde, folder)):
        (folder / str(number)).write_bytes(seed)
