"""libsonde as `make install` leaves it: its names, what it needs, and hosts built against it."""

import os
import re
import shlex
import subprocess
import unittest
from pathlib import Path

from tests.support import SONDE, new_folder

BUILD = os.path.relpath(Path(SONDE).parent)


def output(*command, **variables):
    done = subprocess.run(
        [str(word) for word in command], capture_output=True, text=True,
        env={**os.environ, **variables},
    )
    if done.returncode != 0:
        raise AssertionError(f"{command}: status {done.returncode}\n{done.stdout}{done.stderr}")
    return done.stdout


class Installed(unittest.TestCase):
    def setUp(self):
        self.folder = new_folder(self)
        self.prefix = self.folder / "a prefix"
        self.libraries = self.prefix / "lib"
        built = [f"--old-file={BUILD}/{name}" for name in ("flags", "sonde", "libsonde.so.1")]
        output(
            "make", "install", *built, f"BUILD={BUILD}", f"PREFIX={self.prefix}",
            f"PKG_CONFIG_FILE={self.folder}/sonde.pc", MAKEFLAGS="",
        )

    def run_host(self, compiler, source):
        flags = output(
            "pkg-config", "--cflags", "--libs", "sonde",
            PKG_CONFIG_PATH=str(self.libraries / "pkgconfig"),
        )
        host = self.folder / "host"
        output(*compiler.split(), "-Wall", "-Wextra", "-Werror", source, *shlex.split(flags),
               "-o", host)
        return output(host, LD_LIBRARY_PATH=str(self.libraries))

    def test_exports_just_what_the_header_declares(self):
        library = self.libraries / "libsonde.so"
        header = output("cc", "-E", self.prefix / "include/sonde.h")
        declared = set(re.findall(r"\b(sonde_\w+)\(", header)) - {"sonde_callback"}
        exported = output("nm", "-D", "--defined-only", "--just-symbols", library).split()
        self.assertEqual(set(exported), declared)
        self.assertIn("[libsonde.so.1]", output("readelf", "--dynamic", library))
        loaded = output("ldd", "-r", library)
        self.assertNotRegex(loaded, "readline|tinfo|undefined")
        imported = output("nm", "-D", "--undefined-only", library)
        if "__gcov_init" in output("nm", library):  # That of `make test-coverage` can call exit().
            imported = imported.replace(" exit@", "")
        self.assertNotRegex(imported, r"\b(_?exit|_Exit|quick_exit|atexit|__tls_get_addr)@")

    def test_example(self):
        lines = self.run_host("cc -std=c99 -pedantic", "examples/host.c").splitlines()
        self.assertEqual(lines[:4], [
            "hook: discount (3600)",
            "total: 3240",
            "failed: shop.scm:3:25: price: no such item",
            "still here: exited with status 3",
        ])
        self.assertRegex(lines[6], r"fibo +shop\.scm:5:1")

    def test_the_manuals_example(self):
        page = Path("docs/embedding.md").read_text()
        source = self.folder / "manual.c"
        source.write_text(re.search(r"```c .*?\n(.*?)```", page, re.DOTALL)[1])
        self.assertEqual(self.run_host("cc", source), "42\n")

    def test_refused_memory_ends_only_the_call(self):
        summary = self.run_host("cc", "tests/embed/starved.c")
        self.assertRegex(summary, r"^[1-9]\d* refused, [1-9]\d* broken")

    def test_a_program_that_ignores_the_heap_limit_breaks_only_its_vm(self):
        self.assertRegex(self.run_host("cc", "tests/embed/greedy.c"),
                         r"^limit: .*out of memory.*\nbroken: .*heap.*\n42\n")
