"""Limits under `ulimit -v`, deep data, flat memory, and a system that refuses things."""

import ctypes
import mmap
import os
import platform
import resource
import shlex
import struct
import subprocess
import sys
import tempfile
import unittest

from tests.support import IS_SANITIZED, HAS_JIT, SONDE, needs_jit, run_sonde

FIBO = "(define (f n) (if (< n 2) n (+ (f (- n 1)) (f (- n 2))))) (display (f 22))"


def shell(script):
    return subprocess.run(["bash", "-c", script], capture_output=True, text=True, timeout=100,
                          check=False)


def limit_addresses():
    resource.setrlimit(resource.RLIMIT_AS, (2_000_000 * 1024,) * 2)


def limit_files():
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))


@unittest.skipIf(IS_SANITIZED, "the sanitizer needs terabytes of addresses, and delays each free")
class Memory(unittest.TestCase):
    def test_each_limit_is_an_error_under_ulimit(self):
        for program, cause in [
            ("(define (f) (+ 1 (f))) (f)", "stack overflow"),
            ("(let grow ((l '())) (grow (cons 1 l)))", "out of memory"),
            ("(define-syntax m (syntax-rules () ((_ x) (m (x x))))) (m 1)", "limit of 256 MB"),
            ("(define-syntax m (syntax-rules () ((_ x) (+ (m x))))) (m 1)", "4000 levels"),
            ("(expt 7 (expt 10 12))", "number too large"),
            ('(read-line (open-input-file "/dev/zero"))', "out of memory"),
            ('(load "/dev/zero")', "at most 64 MB"),
            ("(define s (make-string 100000))"
             "(let fill ((ports '()))"
             "  (let ((port (open-output-string)))"
             "    (do ((i 0 (+ i 1))) ((= i 100)) (write-string s port))"
             "    (fill (cons port ports))))", "the system refused"),
        ]:
            with self.subTest(program=program):
                result = run_sonde("-c", program, preexec_fn=limit_addresses)
                self.assertIn(cause, result.stderr)
                self.assertEqual(result.returncode, 1)

    @needs_jit
    def test_redefinitions_of_a_hot_procedure_leave_memory_flat(self):
        count = int(os.environ.get("SONDE_REDEFINITIONS", 5000))
        warm_up = 20000  # Enough for a few major collections.
        result = run_sonde("-c", f"""
            (use-modules (ice-9 rdelim))
            (define (peak-kilobytes)
              (call-with-input-file "/proc/self/status"
                (lambda (port)
                  (let next () (if (eq? (read port) 'VmHWM:) (read port)
                                   (begin (read-line port) (next)))))))
            (define (drive) (do ((i 0 (+ i 1)) (sum 0 (+ sum (hot i)))) ((= i 1500) sum)))
            (define (redefine times)
              (do ((n 0 (+ n 1))) ((= n times) (peak-kilobytes))
                (eval `(define (hot x) ,n) (current-module))
                (unless (= (drive) (* n 1500)) (error "stale code" n))))
            (format #t "~a ~a" (redefine {warm_up}) (redefine {count}))""")
        self.assertEqual(result.stderr, "")
        warm, at_end = map(int, result.stdout.split())
        self.assertLess(at_end - warm, 4096, result.stdout)


class Depth(unittest.TestCase):
    def test_data_a_million_deep(self):
        result = run_sonde("-c", """
            (define deep
              (do ((i 0 (+ i 1)) (tree 'leaf (if (even? i) (list tree) (vector tree))))
                  ((= i 1000000) tree)))
            (define text (object->string deep))
            (define copy (call-with-input-string text read))
            (define table (make-hash-table))
            (hash-set! table deep 'found)
            (gc)
            (write (list (string-length text) (equal? deep copy) (hash-ref table copy)))""")
        self.assertEqual((result.stderr, result.stdout), ("", "(2500004 #t found)"))

    @unittest.skipIf(IS_SANITIZED, "the sanitizer makes frames larger")
    def test_code_too_deep_for_a_small_c_stack(self):
        def limit_stack():
            resource.setrlimit(resource.RLIMIT_STACK, (1 << 20,) * 2)

        for opening in ["(+ 1 ", "(lambda (y) ", "(guard (e (#t 1)) ", "(do () (#t) "]:
            with self.subTest(opening=opening):
                fits, too_deep = (run_sonde("-c", f"{opening * depth}0{')' * depth}",
                                            preexec_fn=limit_stack) for depth in (300, 1900))
                self.assertEqual((fits.stderr, fits.returncode), ("", 0))
                self.assertIn("all that the C stack has room for", too_deep.stderr)
                self.assertEqual(too_deep.returncode, 1)

    def test_the_builtin_pretty_printer_goes_a_million_deep(self):
        result = run_sonde("-c", """
            (use-modules (ice-9 pretty-print))
            (define deep (do ((i 0 (+ i 1)) (tree '() (list tree))) ((= i 1000000) tree)))
            (define text (call-with-output-string (lambda (port) (pretty-print deep port))))
            (write (equal? deep (call-with-input-string text read)))""",
                           env=os.environ | {"GUILE_SYSTEM_PATH": ""})
        self.assertEqual((result.stderr, result.stdout), ("", "#t"))


def refuse_call(number, argument, value):
    """Makes an x86-64 system call fail with EACCES when it has that value as that argument."""
    load, jump_if_equal, give = 0x20, 0x15, 0x06
    refuse, allow = 0x50000 | 13, 0x7FFF0000
    set_no_new_privileges, set_seccomp, filter_mode = 38, 22, 2
    instructions = [
        (load, 0, 0, 0), (jump_if_equal, 0, 3, number),
        (load, 0, 0, 16 + 8 * argument), (jump_if_equal, 0, 1, value),
        (give, 0, 0, refuse), (give, 0, 0, allow),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *i) for i in instructions))
    program = struct.pack("HP", len(instructions), ctypes.addressof(code))
    prctl, word = ctypes.CDLL(None).prctl, ctypes.c_ulong
    assert prctl(set_no_new_privileges, word(1), word(0), word(0), word(0)) == 0
    assert prctl(set_seccomp, word(filter_mode), program) == 0


def refuse_executable_memory():
    """Refuses to mmap() shared pages at a fixed address, which only native code needs."""
    for anonymous in 0, mmap.MAP_ANONYMOUS:
        refuse_call(9, 3, mmap.MAP_SHARED | 0x4010 | anonymous)  # With MAP_NORESERVE and MAP_FIXED.


def refuse_second_mapping():
    """Refuses mremap() with an old size of zero, as qemu-user does."""
    refuse_call(25, 1, 0)


def deny_write_execute():
    """Sets PR_SET_MDWE, as systemd's MemoryDenyWriteExecute does. Linux before 6.3 refuses."""
    ctypes.CDLL(None).prctl(65, *map(ctypes.c_ulong, (1, 0, 0, 0)))


class Surroundings(unittest.TestCase):
    def test_a_closed_pipe_ends_a_trace(self):
        endless = shlex.quote("(define (f n) (f (+ n 1))) (f 0)")
        for before, status in [("", 141), ("trap '' PIPE;", 1)]:
            with self.subTest(before=before):
                result = shell(f"{before} {shlex.quote(SONDE)} trace -c {endless} 2>&1 | head -1;"
                               "exit ${PIPESTATUS[0]}")
                self.assertEqual((result.stdout, result.returncode), ("trace: (f 0)\n", status))

    def test_a_piped_repl_ends_when_its_results_are_lost(self):
        for output, cause in [("> /dev/full", "No space left on device"),
                              ("| head -1", "Broken pipe")]:
            with self.subTest(output=output):
                result = shell(f"trap '' PIPE; yes 1 2>/dev/null | {shlex.quote(SONDE)} {output};"
                               "exit ${PIPESTATUS[1]}")
                self.assertIn(f"cannot write to standard output: {cause}", result.stderr)
                self.assertEqual(result.returncode, 1)

    def test_a_full_disk_is_named_by_each_command(self):
        with tempfile.TemporaryDirectory() as folder:
            recording = f"{folder}/run.sonde"
            run_sonde("profile", "-o", recording, "-c", FIBO)
            for words in [["report", recording], ["query", recording, "(procedures)"],
                          ["export", recording, "--format", "json"],
                          ["view", recording, "-o", "/dev/full"], ["-c", FIBO]]:
                with self.subTest(words=words):
                    result = shell(shlex.join([SONDE, *words]) + " > /dev/full")
                    self.assertIn("No space left on device", result.stderr)
                    self.assertEqual(result.returncode, 1)

    def test_a_limit_on_the_size_of_files_is_named(self):
        with tempfile.TemporaryDirectory() as folder:
            run_sonde("profile", "-o", "run.sonde", "-c", FIBO, cwd=folder)
            for words in [["decode", "run.sonde", "tree"], ["view", "run.sonde", "-o", "page"],
                          ["-c", '(with-output-to-file "big" (lambda () (write (iota 99))))']]:
                with self.subTest(words=words):
                    result = run_sonde(*words, cwd=folder, preexec_fn=limit_files)
                    self.assertIn("File too large", result.stderr)
                    self.assertEqual(result.returncode, 1)

    def test_no_file_gets_the_text_of_a_closed_stream(self):
        for name, closing in ("output", ">&-"), ("error", "2>&-"):
            with self.subTest(name=name), tempfile.NamedTemporaryFile("r") as file:
                program = f"""(define port (open-output-file "{file.name}"))
                              (display "stray" (current-{name}-port))
                              (flush-output-port (current-{name}-port))"""
                result = shell(f"{shlex.join([SONDE, '-c', program])} {closing}")
                self.assertEqual((file.read(), result.returncode), ("", 1))

    @unittest.skipUnless(HAS_JIT and platform.machine() == "x86_64", "there is no native code")
    def test_without_executable_memory_it_interprets(self):
        for command in [], ["profile"], ["cover"]:
            with self.subTest(command=command):
                result = run_sonde(*command, "-c", FIBO, preexec_fn=refuse_executable_memory)
                self.assertIn("no memory for native code: Permission denied", result.stderr)
                self.assertEqual((result.stdout, result.returncode), ("17711", 0))

    @unittest.skipUnless(HAS_JIT and platform.machine() == "x86_64", "there is no native code")
    def test_native_code_runs_wherever_pages_can_be_mapped_twice(self):
        fork = '((pointer->procedure int (dynamic-func "fork" (dynamic-link)) (list)))'
        program = f"(use-modules (system foreign)) {FIBO} (define child {fork}) {FIBO}"
        for refusals in ([deny_write_execute], [refuse_second_mapping],
                         [deny_write_execute, refuse_second_mapping]):
            with self.subTest(refusals=refusals):
                result = run_sonde("-c", program,
                                   preexec_fn=lambda: [refuse() for refuse in refusals])
                self.assertEqual((result.stdout, result.stderr), ("17711" * 3, ""))

    def test_a_refused_clock_is_no_fault_of_the_command_line(self):
        def refuse_timers():
            resource.setrlimit(resource.RLIMIT_SIGPENDING, (0, 0))

        result = run_sonde("profile", "-c", FIBO, preexec_fn=refuse_timers)
        self.assertIn("cannot start a sampling clock", result.stderr)
        self.assertEqual(result.returncode, 1)


class Soak(unittest.TestCase):
    def test_one_run(self):
        result = subprocess.run(
            [sys.executable, "-m", "bench.driver.soak", "--sonde", SONDE, "--samples=1", "bignums"],
            capture_output=True, text=True, check=False)
        self.assertEqual((result.stderr, result.returncode), ("", 0))
        self.assertRegex(result.stdout, r"^bignums +1 runs +[1-9][\d,]* samples +[1-9]")
