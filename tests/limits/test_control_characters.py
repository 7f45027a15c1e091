"""No command passes a control character in a name, a datum or a path on to the terminal."""

import unittest

from tests.support import new_folder, run_sonde

RAW = "\x1b[31m\x07\x9b\x7f\x08"
TEXT = "".join(f"\\x{ord(character):x};" for character in RAW)
NAME = f"|f{TEXT}|"
FILE = f"{RAW}.scm"
PROGRAM = f"""
(use-modules (sonde profile))
(define-record-type |t{TEXT}| (make x) is? (x |x{TEXT}|))
(define ({NAME} |a{TEXT}| n) "{TEXT}" (if (= n 0) |a{TEXT}| ({NAME} |a{TEXT}| (- n 1)))) ; {RAW}
(define (main n) (with-zone '|z{TEXT}| ({NAME} (list "{TEXT}" '|{TEXT}| #\\x9b (make 1)) n)))
(define (fail) (error "{TEXT}" "{TEXT}" '|{TEXT}|))
"""
VIEWS = "flat tree callers lines source activity zones instructions opcodes units".split()


class ControlCharacters(unittest.TestCase):
    def setUp(self):
        self.folder = new_folder(self)
        (self.folder / FILE).write_text(PROGRAM, encoding="utf-8")

    def shown(self, *arguments, typed=""):
        output = run_sonde(*arguments, input=typed.encode(), merged=True, cwd=self.folder,
                           encoding=None).stdout.decode()
        self.assertNotRegex(output, "[\x00-\x08\x0b-\x1f\x7f-\x9f]", arguments)
        return output

    def test_a_profile(self):
        self.shown("profile", "-o", "rec", "-l", FILE, "-c", "(main 30000000)")
        for view in VIEWS:
            self.shown("report", "rec", "--view", view)
        for words in [["report", "rec", "--diff", "rec"], ["top", "rec", "--count", "1"],
                      ["query", "rec", "(samples)"], ["query", "rec", "(samples)", "--json"]]:
            self.assertIn("[31m", self.shown(*words))
        for name in "folded json chrome speedscope callgrind".split():
            self.assertIn("[31m", self.shown("export", "rec", "--format", name))

    def test_a_trace(self):
        self.shown("trace", "-o", "rec", "-l", FILE, "-c", "(main 1)")
        for words in [["trace", "-l", FILE, "-c", "(main 1) (fail)"], ["report", "rec"],
                      ["query", "rec", "(events)"], ["query", "rec", "(calls)", "--json"],
                      ["export", "rec", "--format", "json"],
                      ["export", "rec", "--format", "chrome"], ["cover", FILE]]:
            self.assertIn("[31m", self.shown(*words))

    def test_complaints_about_the_command_line(self):
        for words in [[RAW], [f"--{RAW}"], ["report", RAW], ["-c", RAW],
                      ["profile", "-o", f"{RAW}/rec", FILE]]:
            self.assertIn("[31m", self.shown(*words))

    def test_warnings(self):
        (self.folder / f"hook{FILE}").write_text(
            "(import (scheme base) (sonde hooks)) (attach-hook 'abort (lambda (frame) (car 0)))"
            "(define (leave k) (k 0)) (call/cc leave)", encoding="utf-8")
        self.assertIn("a hook failed", self.shown(f"hook{FILE}"))
        self.assertIn("did you mean",
                      self.shown("trace", "--only", "almost", "-c", "(define (|alm\\x1b;ost|) 0)"))

    def test_what_the_library_prints(self):
        (self.folder / f"{RAW}suite.scm").write_text(
            f'(use-modules (srfi srfi-64)) (test-group "{TEXT}" (test-equal "{TEXT}" "{TEXT}" 1))',
            encoding="utf-8")
        for words in [["-c", f'(warn "{TEXT}" #\\x9b \'|{TEXT}|)'], ["-c", f'(pk "{TEXT}")'],
                      [f"{RAW}suite.scm"]]:
            self.assertIn("[31m", self.shown(*words))

    def test_the_repl(self):
        for typed in ["(fail)\n,bt\n,error", f"|u{TEXT}|", f",d {NAME}", f",x {NAME}", ",a 31m",
                      f",tp {NAME}\n(main 1)\n,traps", f'(open-input-file "{TEXT}")',
                      f",br {NAME}\n(main 1)\n,bt\n,locals\n,step\n,finish", f",pp '({NAME})",
                      f"(main 100000)\n,jit\n,jit {NAME}", f"(import ({NAME}))", f",{RAW}",
                      f"(make 1)\n{NAME}\n({NAME})"]:
            self.assertIn("[31m", self.shown("-q", "-l", FILE, typed=typed + "\n"), typed)
