"""The adapter's stream, and the lives of the programs that it launches or attaches to."""

import os
import signal
from pathlib import Path

from tests.dap.editing import SPIN, Editing, places
from tests.remote.running import is_asleep, wait_for
from tests.support import PATIENCE, SONDE, needs_jit, run_sonde
from tools.dap_client import DapClient

FOREIGN = """(use-modules (system foreign) (system foreign-library))
(define (c name . types) (foreign-library-function #f name #:arg-types types))
"""
SPINNING = SPIN + '(display "on\\n") (spin 0)'


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


class Stream(Editing):
    def test_no_output_can_corrupt_it(self):
        header = "Content-Length: 2\\r\\n\\r\\n"
        client = self.debug(FOREIGN + f"""
            (display "{header}")
            (system "printf 'child,' >/dev/stdout; echo bad >&2; cat")
            ((c "puts" '*) (string->pointer "foreign"))
            (for-each (lambda (byte) (write-u8 byte) (flush-output-port)) '(#xC3 #xA9 #xFF 0))
            (display (make-string 100000 #\\€))
            (write (list (read-line) (call-with-input-file "/dev/stdin" read-line)))""")
        self.assert_ends(client, stderr="bad\n",
                         stdout=f"Content-Length: 2\r\n\r\nchild,foreign\né\ufffd\0{'€' * 100000}"
                                "(#<eof> #<eof>)")

    def test_children_get_no_descriptor_of_the_debuggers(self):
        self.assert_ends(self.debug('(system "ls /proc/$$/fd; true")'), stdout="0\n1\n2\n")

    def test_malformed_requests(self):
        client = self.debug(SPINNING)
        for content in (b"", b"{", b"[1]", b"\xff", b'{"type": "event"}', b"[" * 100000,
                        b'{"type": "request", "seq": "1", "command": "threads"}'):
            client.write_content(content)
            self.assertFalse(client.take("request_seq", 0)["success"])
        for data in (b"Content-Length: -1\r\n\r\n", b"x" * 100000 + b"\r\n\r\n",
                     b"Content-Length: 99999999999999999999999\r\n\r\n",
                     b'Content-Length: 3\r\n\r\n{"too": "long"}'):
            client.write(data)
            self.assertFalse(client.take("request_seq", 0)["success"])
        client.write_content(b'{"type": "request", "seq": -5, "command": "next", "arguments": 1}')
        self.assertIn('"arguments"', client.take("request_seq", -5)["message"])
        self.assert_refused(client, 'unknown request "stepBack"', "stepBack")
        self.assert_refused(client, '"path"', "setBreakpoints", source={"path": "a\0"})
        self.assert_refused(client, "filter", "setExceptionBreakpoints", filters=["all"])
        self.assert_refused(client, "running", "stackTrace", threadId=1)
        self.assert_refused(client, "has had its program", "launch", program="x")
        client.await_output("stdout", "on")
        client.ask("pause", threadId=1)
        client.frames()
        self.assert_refused(client, "no thread 99", "stackTrace", threadId=99)
        self.assert_refused(client, '"frameId"', "scopes", frameId=-1)

    def test_requests_that_are_long_or_come_together(self):
        client = self.debug("(sleep 1000)")
        numbers = [client.send("threads", padding="x" * 1000000) for _ in range(3)]
        self.assertEqual([len(client.answer(number)["threads"]) for number in numbers], [1] * 3)


class Launching(Editing):
    def test_arguments(self):
        (self.folder / "in").mkdir()
        (self.folder / "in/data").write_text("(given)")
        (self.folder / "in/-a.scm").write_text(
            '(write (list (command-line) (read) (getenv "A") (getenv "HOME"))) (exit 3)')
        client = self.adapter()
        client.begin("launch", program="-a.scm", cwd="in", args=["--b", "c d"], input="data",
                     env={"A": "é", "HOME": None})
        client.ask("configurationDone")
        self.assert_ends(client, 3, stdout='(("-a.scm" "--b" "c d") (given) "é" #f)')
        self.assert_refused(client, "has ended", "threads")

    def test_a_scripts_header_is_obeyed(self):
        client = self.debug('#!/bin/sh\nexec guile -e main -s "$0" "$@"\n!#\n'
                            "(define (main words)\n(display (cdr words)))", {"line": 5}, args=["a"])
        self.assertEqual(places(client.frames())[0], ("main", 5))
        client.ask("continue", threadId=1)
        self.assert_ends(client, stdout="(a)")

    def test_refusals(self):
        client = self.adapter()
        self.assert_refused(client, "pathFormat", "initialize", pathFormat="uri")
        self.assert_refused(client, "no program yet", "threads")
        self.assert_refused(client, '"program"', "launch")
        self.assert_refused(client, "cannot read none.scm: No such", "launch", program="none.scm")
        self.assert_refused(client, "cannot enter none", "launch", program="x", cwd="none")
        self.assert_refused(client, '"args"', "launch", program="/dev/null", args=[1])
        self.assert_refused(client, "no such process", "attach", pid=2 ** 22)
        self.assert_refused(client, "has ended", "launch", program="/dev/null",
                            env={"SONDE_ATTACH": "0"})
        self.assert_ends(client, 1)
        self.assertIn("SONDE_ATTACH=0", client.output["stderr"])

    def test_pausing_one_that_waits(self):
        client = self.debug("(define (nap) (list (sleep 1000)))\n(display \"on\\n\") (nap)")
        client.await_output("stdout", "on")
        wait_for(lambda: is_asleep(self.pid))
        client.ask("pause", threadId=1)
        rows = places(client.frames())
        self.assertEqual((rows[0][1], rows[-2:]), (1, [("nap", 1), ("top level", 2)]))
        client.ask("terminate")
        self.assert_ends(client, 128 + signal.SIGTERM)

    def test_one_that_is_stuck_in_foreign_code(self):
        client = self.debug(FOREIGN + '(display "on\\n") ((c "sleep" int) 1000)')
        client.await_output("stdout", "on")
        wait_for(lambda: is_asleep(self.pid))
        unanswered = client.send("threads")
        client.await_output("console", "in a foreign call, to sleep")
        client.ask("disconnect")
        self.assertFalse(client.take("request_seq", unanswered)["success"])
        self.assertTrue(has_ended(self.pid))

    def test_one_that_lets_go_of_the_debugger(self):
        self.assert_ends(self.debug(FOREIGN + '((c "closefrom" int) 3)\n(display 1)', {"line": 4}),
                         stdout="1")
        self.assert_ends(self.debug('(execlp "sh" "sh" "-c" "echo on; exit 4")'), 4, stdout="on\n")

    def test_the_child_of_a_fork_does_not_stop(self):
        client = self.debug("(define child (primitive-fork)) (if (> child 0) (waitpid child))\n"
                            "(display (if (= child 0) 'child 'parent))", {"line": 2})
        client.frames()
        self.assertEqual(client.output["stdout"], "child")
        client.ask("continue", threadId=1)
        self.assert_ends(client, stdout="childparent")

    def test_one_that_is_killed_at_a_stop(self):
        client = self.debug("(newline)", {"line": 1})
        client.frames()
        os.kill(self.pid, signal.SIGKILL)
        self.assert_ends(client, 128 + signal.SIGKILL)

    def test_it_ends_with_the_editor_or_the_adapter(self):
        program = self.folder / "main.scm"
        program.write_text('(display "on\\n")\n(sleep 1000)\n(mkdir "ran-on")')
        for breakpoints in ([], [{"line": 2}]):
            for leave in (DapClient.close, lambda client: client.adapter.kill()):
                with DapClient(SONDE, cwd=self.folder) as client:
                    pid = client.begin("launch", program=str(program))
                    client.break_at(program, *breakpoints)
                    client.ask("configurationDone")
                    client.await_output("stdout", "on")
                    leave(client)
                    wait_for(lambda: has_ended(pid))
        self.assertFalse((self.folder / "ran-on").exists())


class Attaching(Editing):
    def attach(self, program, **arguments):
        client = self.adapter()
        client.begin("attach", pid=program.pid, **arguments)
        return client

    def test_the_program_goes_on_as_it_was(self):
        program = self.start()
        for leave in (lambda client: client.ask("disconnect"), lambda client: client.close()):
            client = self.attach(program)
            client.break_at(self.folder / "program.scm", {"line": 3})
            client.ask("configurationDone")
            self.assertEqual(places(client.frames())[0], ("step", 3))
            self.assert_refused(self.adapter(), "another", "attach", pid=str(program.pid))
            leave(client)
            wait_for(lambda: "No traps set." in
                     run_sonde("attach", str(program.pid), input=",traps").stdout)
        self.finish(program)

    def test_its_error_and_its_end(self):
        program = self.start("(define (main) (list (car (read))))", asleep=True)
        client = self.attach(program)
        client.ask("configurationDone")
        print(5, file=program.stdin, flush=True)
        self.assertEqual(places(client.frames())[1], ("main", 1))
        client.ask("continue", threadId=1)
        client.event("terminated")
        self.assertEqual(program.wait(), 1)

    def test_code_that_was_typed_at_a_repl(self):
        program = self.launch("-q")
        print(SPINNING.replace("(spin 0)", "(flush-output-port) (spin 0)"), file=program.stdin,
              flush=True)
        program.stdout.readline()
        self.stack_with(program, "spin")
        client = self.attach(program, stopOnEntry=True)
        client.ask("configurationDone")
        source = client.frames()[0]["source"]
        self.assertIn(SPIN, client.ask("source", **source)["content"])
        client.ask("setBreakpoints", source=source, breakpoints=[{"line": 1}])
        client.ask("continue", threadId=1)
        self.assertEqual(client.event("stopped")["reason"], "breakpoint")

    @needs_jit
    def test_code_around_a_breakpoint_stays_native(self):
        source = self.folder / "sum.scm"
        source.write_text("(define (sum n)\n(do ((i 0 (+ i 1)) (s 0 (+ s i))) ((= i n) s)\n"
                          "(if (< i 0)\n(display i))))")
        program = self.launch("-q", "-l", source)
        print("'ready", file=program.stdin, flush=True)
        program.stdout.readline()
        client = self.attach(program)
        self.assertEqual(client.break_at(source, {"line": 4})[0]["line"], 4)
        client.ask("configurationDone")
        output, _ = program.communicate("(sum 100000)\n,jit", PATIENCE)
        self.assertRegex(output, r"0 +live +loop in sum")
