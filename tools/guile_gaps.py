"""Prints docs/guile-gaps.md: what the installed Guile has, and a build of Sonde lacks.

    python3 tools/guile_gaps.py build/sonde > docs/guile-gaps.md
"""

import re
import subprocess
import sys
import textwrap
from itertools import chain, groupby
from pathlib import Path
from typing import Iterable

GUILE = "guile-3.0"
WIDTH = 100
ROOT = Path(__file__).resolve().parents[1]

# It prints a line for each export of each of some modules: the module, a tab, and the name.
PRINT_EXPORTS = """
(for-each (lambda (module)
            (module-for-each (lambda (name variable)
                               (simple-format #t "~a\\t~a\\n" module (symbol->string name)))
                             (or (false-if-exception (resolve-interface module)) (make-module))))
          '({}))"""

# The reason for a failed import is that of the first of these phrases that its error has.
REASONS = {
    "Guile's compiler": "These are part of Guile's compiler, or need it:",
    "": "These need other parts of Guile's core:",
}

OPENING = """# What Guile has and Sonde lacks

`tools/guile_gaps.py` makes this page, by comparing Sonde with Guile {version}.
[Guile programs](guile.md) says how the rest behaves."""


def run(program: str, code: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([program, "-c", code], capture_output=True, encoding="utf-8", input="")


def output_of(program: str, code: str) -> str:
    result = run(program, code)
    result.check_returncode()
    return result.stdout


def exports(program: str, modules: Iterable[str]) -> set[tuple[str, ...]]:
    """Pairs of a module and one of its names."""
    lines = output_of(program, PRINT_EXPORTS.format(" ".join(modules))).splitlines()
    return {tuple(line.split("\t")) for line in lines}


def missing_exports(sonde: str, modules: list[str]) -> list[tuple[str, ...]]:
    return sorted(exports(GUILE, modules) - exports(sonde, modules))


def builtin_libraries() -> list[str]:
    """Those of R7RS are left out: there the report, and not Guile, says what is whole."""
    pattern = re.compile(r"^\(define-library (\((?!scheme )[^%]*?\))", re.MULTILINE)
    return [name.replace("(srfi ", "(srfi srfi-") for path in ROOT.glob("*/scheme/**/*.sld")
            for name in pattern.findall(path.read_text(encoding="utf-8"))]


def module_names() -> list[str]:
    root = Path(output_of(GUILE, "(display (%library-dir))"))
    names = []
    for path in sorted(root.rglob("*.scm")):
        name = f"({' '.join(path.relative_to(root).with_suffix('').parts)})"
        definition = rf"^\((define-module|library|define-library) {re.escape(name[:-1])}[ )]"
        if re.search(definition, path.read_text(encoding="latin-1"), re.MULTILINE):
            names.append(name)
    return names


def paragraph(names: Iterable[str]) -> str:
    unbroken = ", ".join(f"`{name}`".replace(" ", "\0") for name in names)
    return textwrap.fill(unbroken, WIDTH, break_on_hyphens=False).replace("\0", " ")


def modules_section(sonde: str) -> list[str]:
    names = module_names()
    failed: dict[str, list[str]] = {phrase: [] for phrase in REASONS}
    for name in names:
        result = run(sonde, f"(use-modules {name})")
        if result.returncode != 0:
            failed[next(phrase for phrase in REASONS if phrase in result.stderr)].append(name)
    count = len(names) - sum(map(len, failed.values()))
    blocks = ["## Modules",
              f"Of Guile's {len(names)} modules, {count} can be imported. A procedure in one of "
              "those fails if it uses one of\nthe [missing names](#names). The rest are of two "
              "kinds."]
    for phrase, reason in REASONS.items():
        blocks += [reason, paragraph(failed[phrase])]
    return blocks


def libraries_section(sonde: str) -> list[str]:
    missing = missing_exports(sonde, builtin_libraries())
    return ["## Built-in libraries",
            "A library that Sonde has built in exports all that Guile's does, but for these names.",
            *(f"`{module}` lacks:\n{paragraph(name for _, name in group)}"
              for module, group in groupby(missing, lambda pair: pair[0]))]


def names_section(sonde: str) -> list[str]:
    missing = sorted((name for _, name in missing_exports(sonde, ["(guile)"])), key=initial)
    total = len(exports(GUILE, ["(guile)"]))
    return ["## Names",
            f"Of the {total:,} names in Guile's core, these {len(missing)} are not defined.",
            *(paragraph(group) for _, group in groupby(missing, initial))]


def initial(name: str) -> str:
    """Names are grouped by their first letter; constants come first, then all signs."""
    return "" if name[0].isupper() else name[0] if name[0].isalpha() else "%"


def main() -> None:
    sonde = sys.argv[1]
    opening = OPENING.format(version=output_of(GUILE, "(display (version))"))
    sections = [modules_section(sonde), libraries_section(sonde), names_section(sonde)]
    print("\n\n".join(chain([opening], *sections)))


if __name__ == "__main__":
    main()
