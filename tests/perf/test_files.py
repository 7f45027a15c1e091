"""The files that --perf writes, read without perf."""

import os
import resource
import stat
import struct
import subprocess
import unittest
from pathlib import Path

from tests.support import SONDE, needs_jit, new_folder

HOT = "(define (spin n) (if (> n 0) (spin (- n 1)) 'done)) (display (spin 100000))"


class Run(unittest.TestCase):
    def setUp(self):
        self.folder = new_folder(self)

    def sonde(self, *arguments, text="", temporary=None, **options):
        environment = os.environ | {"TMPDIR": str(temporary or self.folder)}
        with subprocess.Popen([SONDE, *arguments], env=environment, cwd=self.folder,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                              encoding="utf-8", **options) as process:
            self.output, self.errors = process.communicate(text)
        self.map = Path(f"/tmp/perf-{process.pid}.map")
        self.addCleanup(self.map.unlink, missing_ok=True)
        return process.returncode

    def symbols(self):
        return [line.split(" ", 2)[2] for line in self.map.read_text().splitlines()]


class WithoutNativeCode(Run):
    def test_nothing_is_written(self):
        self.assertEqual(self.sonde("--perf", "--jit=off", "-c", HOT), 0)
        self.assertEqual((self.output, self.errors), ("done", ""))
        self.assertEqual(list(self.folder.iterdir()), [])


@needs_jit
class Files(Run):
    def test_every_command_that_runs_code_takes_it(self):
        (self.folder / "hot.scm").write_text(HOT)
        for words in (["--perf"], ["profile", "--perf"], ["trace", "--only", "display", "--perf"]):
            self.assertEqual(self.sonde(*words, "hot.scm"), 0, self.errors)
            self.assertIn("spin hot.scm:1:1", self.symbols())
        self.sonde("--perf", text=HOT)
        self.assertIn("spin <repl>:1:1", self.symbols())
        self.assertIn("call_builtin <stub>", self.symbols())

    def test_they_are_private(self):
        self.sonde("--perf", "-c", HOT, umask=0)
        [dump] = self.folder.glob("*/jit-*.dump")
        modes = [stat.S_IMODE(path.stat().st_mode) for path in (self.map, dump, dump.parent)]
        self.assertEqual(modes, [0o600, 0o600, 0o700])

    def test_a_link_in_the_maps_place_is_not_followed(self):
        precious = self.folder / "precious"
        precious.write_text("kept")
        self.sonde("--perf", "-c", HOT,
                   preexec_fn=lambda: os.symlink(precious, f"/tmp/perf-{os.getpid()}.map"))
        self.assertEqual(precious.read_text(), "kept")
        self.assertIn("spin <command-line>:1:1", self.symbols())

    def test_a_name_stays_on_its_line(self):
        self.sonde("--perf", "-c", HOT.replace("spin", r"|é\n1 1 x|"))
        self.assertIn("é\ufffd1 1 x <command-line>:1:1", self.symbols())

    def test_the_dump_is_whole_after_an_emergency_exit(self):
        self.sonde("--perf", "-c", HOT + "(emergency-exit)")
        data = next(self.folder.glob("*/jit-*.dump")).read_bytes()
        magic, version, offset = struct.unpack_from("III", data)
        self.assertEqual((magic, version), (0x4A695444, 1))
        names, times = [], []
        while offset < len(data):
            kind, size, time = struct.unpack_from("IIQ", data, offset)
            if kind == 0:
                names.append(data[offset + 56:data.index(0, offset + 56)])
            times.append(time)
            offset += size
        self.assertEqual(offset, len(data))
        self.assertEqual(times, sorted(set(times)))
        self.assertIn(b"spin <command-line>:1:1", names)

    def test_each_inlined_piece_is_loaded_and_no_code_is_moved(self):
        self.sonde("--perf", "-c", "(define (step n) (- n 1))" + HOT.replace("(- n 1)", "(step n)"))
        data = next(self.folder.glob("*/jit-*.dump")).read_bytes()
        offset, loads = struct.unpack_from("I", data, 8)[0], set()
        while offset < len(data):
            kind, size = struct.unpack_from("II", data, offset)
            self.assertIn(kind, (0, 2))
            if kind == 0:
                address, length = struct.unpack_from("QQ", data, offset + 32)
                name = data[offset + 56:data.index(0, offset + 56)].decode()
                loads.add(f"{address:x} {length:x} {name}")
            offset += size
        lines = self.map.read_text().splitlines()
        last_unit = lines[[" spin " in line for line in lines].index(True):]
        pieces = {line for line in last_unit if " step " in line}
        self.assertTrue(pieces and pieces <= loads, (pieces, loads))

    def test_a_missing_folder_is_an_error(self):
        self.assertEqual(self.sonde("--perf", "-c", HOT, temporary="absent"), 1)
        self.assertEqual((self.output, self.errors), (
            "", "sonde: --perf: cannot make a folder in absent: No such file or directory\n"))

    def test_a_failed_write_does_not_stop_the_program(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        self.assertEqual(self.sonde("--perf", "-c", HOT, preexec_fn=limit_files), 0)
        self.assertEqual(self.output, "done")
        self.assertRegex(self.errors, r"^sonde: warning: cannot write for --perf.*too large\n$")
