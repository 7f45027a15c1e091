"""The command line: running programs, exit statuses and refusals; and the REPL on a pipe."""

import re
import signal
import subprocess
import unittest

from tests.support import PATIENCE, SONDE, new_folder, run_sonde

SHOW_ARGUMENTS = "(write (cdr (command-line)))"
RUNAWAY_RECURSION = "(define (f n) (+ 1 (f n))) (f 0)"


class CommandLineTest(unittest.TestCase):
    def setUp(self):
        self.folder = new_folder(self)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def run_sonde(self, *arguments, input="", **streams):
        return run_sonde(*arguments, input=input, cwd=self.folder, **streams)

    def check(self, arguments, output, status=0, errors="", input=""):
        result = self.run_sonde(*arguments, input=input)
        self.assertEqual((result.stdout, result.stderr, result.returncode),
                         (output, errors, status))


class Programs(CommandLineTest):
    def test_arguments_belong_to_the_program(self):
        self.write("a.scm", "(write (command-line))")
        self.check(["a.scm", "-c", "--help", "λ"], '("a.scm" "-c" "--help" "λ")')
        self.check(["--jit=off", "-s", "a.scm", "trace"], '("a.scm" "trace")')
        self.check(["-c", SHOW_ARGUMENTS, "-l", "x"], '("-l" "x")')
        self.check(["--", "a.scm", "-q"], '("a.scm" "-q")', input=SHOW_ARGUMENTS)

    def test_a_script(self):
        for header in f"#!{SONDE}\n", f"#!{SONDE} -s\n!#\n":
            script = self.write("script", header + SHOW_ARGUMENTS)
            script.chmod(0o755)
            self.assertEqual(subprocess.check_output([script, "one"]), b'("one")')

    def test_preloads_and_library_directories(self):
        self.write("lib/greet.sld", "(define-library (greet) (export word) (import (scheme base))"
                                    " (begin (define word 'hello)))")
        self.write("first.scm", "(define x 1)")
        self.write("second.scm", "(define y (+ x 1))")
        self.check(["-L", "lib", "-c", "(import (greet)) (display word)"], "hello")
        self.check(["-l", "first.scm", "-l", "second.scm", "-c", "(display y)"], "2")
        self.check(["-l", "first.scm"], "$1 = 1\n", input="x")

    def test_the_programs_own_status(self):
        for expression, status in ("(exit)", 0), ("(exit 7)", 7), ("(exit #f)", 1):
            self.check(["-c", expression], "", status)
            self.check([], "", status, input=expression + "\n'unreached")

    def test_an_uncaught_error(self):
        self.write("a.scm", "(define (f x)\n\t(+ 1 (car x)))\n(display 'before)\n(list (f 5))\n")
        self.check(["a.scm"], "before", 1,
                   "a.scm:2:7: car: expected a pair as argument 1, got 5\n"
                   "   (+ 1 (car x)))\n"
                   "        ^\n"
                   "Backtrace, newest call first:\n"
                   "  0  (f 5) at a.scm:2:7\n"
                   "  1  top level at a.scm:4:7\n")

    def test_a_missing_file(self):
        for arguments in ["no.scm"], ["-l", "no.scm"], ["trace", "no.scm"], ["profile", "no.scm"]:
            result = self.run_sonde(*arguments)
            self.assertEqual(result.returncode, 1)
            self.assertRegex(result.stderr, r"^sonde: .*no\.scm.*No such file or directory\n$")

    def test_control_characters_do_not_reach_the_terminal(self):
        self.write("\x1b[2J.scm", '(define (f s) (list (car s))) (f "\x1b[2J\u202e") ; \x1b[2J')
        for arguments in ["\x1b[2J.scm"], ["\x1b[2Jmissing"], ["--\x1b[2J"]:
            self.assertRegex(self.run_sonde(*arguments).stderr, "^[^\x1b\u202e]+$")

    def test_a_full_device(self):
        with open("/dev/full", "w") as full:
            for arguments in ["-c", "(display 1)"], ["--help"], []:
                result = self.run_sonde(*arguments, input="1\n", stdout=full)
                self.assertEqual(result.returncode, 1)
                self.assertIn("No space left", result.stderr)

    def test_limits(self):
        result = self.run_sonde("--stack-limit", "4M", "-c", RUNAWAY_RECURSION)
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, r"stack overflow.* 4 MB(?s:.*)more frames of f\n")
        self.assertLess(len(result.stderr.splitlines()), 15)
        result = self.run_sonde("--heap-limit=16m", "-c", "(let l ((a 0)) (l (cons a a)))")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, "out of memory.* 16 MB")

    def test_a_subcommand_takes_sondes_options_and_its_own(self):
        self.write("a.scm", "(define (f n) (if (> n 0) (+ 1 (f (- n 1))) 0)) (define (g) (f 2))"
                            "(display (g))")
        trace = "trace: (f 2)\ntrace: 2\n"
        self.check(["trace", "--jit=off", "--only", "f", "--depth=1", "a.scm"], "2", 0, trace)
        self.check(["--jit=eager", "trace", "--only=f", "--when", "(lambda (n) (= n 2))",
                    "--no-limit", "--port", "log", "--", "a.scm"], "2")
        self.assertEqual((self.folder / "log").read_text(), trace)

    def test_a_condition_sees_the_programs_variables(self):
        self.write("a.scm", "(define (f exp) exp) (define (big? n) (> n 1)) (f 1) (f 2)")
        for condition in "(= exp 2)", "(eqv? exp 2)", "big?":
            self.check(["trace", "--only=f", "--when", condition, "a.scm"], "", 0,
                       "trace: (f 2)\ntrace: 2\n")

    def test_a_repl_in_guiles_dialect(self):
        self.check(["--guile"], '$1 = ("A;" | #{a b}#)\n', input='\'("\\x41;" | #{a b}#)')


class Refusals(CommandLineTest):
    def test_wrong_command_lines(self):
        self.write("a.scm", "(display 'ran)")
        self.write("b.scm", "#!/usr/bin/guile --listen\n!#\n(display 'ran)")
        for line, message in [
            ("trace b.scm", "use sonde attach PID (in the header of b.scm)"),
            ("--jti=off", "unknown option --jti; did you mean --jit?"),
            ("-y", "unknown option -y"),
            ("--jit=fast", '--jit: expected on, off or eager, got "fast"'),
            ("-c", "-c needs a value"),
            ("--help=1", "--help takes no value"),
            ("help me", 'there is no command "me"'),
            ("--heap-limit=12", "expected a size from 1M to 1T"),
            ("--heap-limit=nan", "expected a size"),
            ("--stack-limit=5Q", "expected a size"),
            ("--stress=collect,", "expected some of collect,stack,deoptimize,nursery"),
            ("--jit-units=-1", "expected a count"),
            ("--use-srfi=1,(exit)", "--use-srfi: expected numbers such as 1,13"),
            ("-ds", "-ds needs a file to run"),
            ("\\ missing.scm", "cannot read missing.scm: No such file"),
            ("--depth 1 a.scm", "unknown option --depth"),
            ("trace", "trace needs a file to run"),
            ("trace --dept 1 a.scm", "did you mean --depth?"),
            ("trace --depth 1 --depth 2 a.scm", "--depth is given twice"),
            ("trace --depth x a.scm", "--depth: expected #f or an integer"),
            ("trace --when 5 a.scm", "--when: expected a procedure, got 5"),
            ("profile --hz 0 a.scm", "--hz: expected an integer from 1 to 10000, got 0"),
            ("profile --count-call a.scm", "did you mean --count-calls?"),
        ]:
            with self.subTest(line):
                result = self.run_sonde(*line.split())
                self.assertEqual((result.returncode, result.stdout), (2, ""))
                self.assertIn(message, result.stderr)

    def test_help_and_version(self):
        self.assertRegex(self.run_sonde("--version").stdout, r"^sonde \d+\.\d+")
        self.assertRegex(self.run_sonde("--help").stdout, "(?s)sonde trace.*--heap-limit=SIZE")
        self.assertIn("--only NAME,...", self.run_sonde("trace", "--help").stdout)
        for command in [], ["trace"]:
            self.assertEqual(self.run_sonde("help", *command).stdout,
                             self.run_sonde(*command, "--help").stdout)


class PipedRepl(CommandLineTest):
    def test_errors_go_to_standard_error_and_set_the_status(self):
        self.check([], "$1 = 1\n$2 = 2\n", 1,
                   "<repl>:2:1: car: expected a pair as argument 1, got 0\n  (car 0)\n  ^\n",
                   input="1\n(car 0)\n2")
        self.check([], "$1 = 0\n", input="(guard (e (#t 0)) (car 0))\n")

    def test_input_as_editors_save_it(self):
        self.check([], '$1 = "a\\nb"\n$2 = 3\n', input='\ufeff"a\r\nb"\r\n,o value-history #t\r\n3')

    def test_a_form_of_very_many_lines(self):
        self.check([], "$1 = 200000\n", input="(length '(" + "x\n" * 200000 + "))")

    def test_each_answer_comes_before_the_next_question(self):
        with subprocess.Popen([SONDE], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL, bufsize=0) as process:
            process.stdin.write(b"(define kept 5) kept\n")
            self.assertEqual(process.stdout.readline(), b"$1 = 5\n")
            process.stdin.write(b"(begin (write-string \"go\n\") (flush-output-port)"
                                b" (let l () (l)))\n")
            self.assertEqual(process.stdout.readline(), b"go\n")
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.communicate(b"kept\n", PATIENCE)[0], b"$2 = 5\n")

    def test_every_command_has_help_that_fits_a_screen(self):
        listing = self.run_sonde(input=",help").stdout
        names = re.findall(r"^  ,(\S+)", listing, re.M)
        self.assertLessEqual({"trace", "profile", "time", "backtrace", "load"}, set(names))
        details = self.run_sonde(input="".join(f",help {name}\n" for name in names)).stdout
        self.assertEqual(re.findall(r"^Usage: ,(\S+)", details, re.M), names)
        self.assertEqual([line for line in (listing + details).splitlines() if len(line) > 80], [])
