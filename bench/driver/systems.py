"""The Scheme systems that are compared, and how each builds and runs a program."""

from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from bench.driver.process import Command, run

BENCH = Path(__file__).resolve().parent.parent
GUILE = "guile-3.0"
CHEZ = "chezscheme"
EPILOGUE = "(write (main))\n(newline)\n"


@dataclass(frozen=True)
class System:
    name: str  # In lower case, it also names the prelude.
    command_for: Callable[[Path], Command]  # Does any work that is not to be timed.

    def prepare(self, program: Path, directory: Path, epilogue: str = EPILOGUE) -> Command:
        """Puts the program between this system's prelude and a call of `main`."""
        prelude = BENCH / "preludes" / f"{self.name.lower()}.scm"
        text = prelude.read_bytes() + program.read_bytes() + epilogue.encode()
        source = directory / self.name.lower() / program.name
        source.parent.mkdir(parents=True, exist_ok=True)
        if not source.exists() or source.read_bytes() != text:
            source.write_bytes(text)
        return self.command_for(source)


def scheme_string(path: Path) -> str:
    return '"' + str(path).replace("\\", "\\\\").replace('"', '\\"') + '"'


def guile_command(source: Path) -> Command:
    compiled = source.with_suffix(".go")
    if not compiled.exists() or compiled.stat().st_mtime < source.stat().st_mtime:
        run(["guild", "compile", "-O3", "-o", compiled, source])
    return [GUILE, "--no-auto-compile", "-c", f"(load-compiled {scheme_string(compiled)})"]


def chez_command(source: Path) -> Command:
    return [CHEZ, "--optimize-level", "2", "--program", source]


def all_systems(sonde: Path) -> list[System]:
    return [
        System("Sonde", lambda source: [sonde, source]),
        System("Guile", guile_command),
        System("Chez", chez_command),
    ]
