"""The REPL at a terminal: editing, history, completion, colour and Ctrl-C."""

import signal
import termios
import unittest

from tests.repl.terminal import CTRL_A, CTRL_C, CTRL_D, CTRL_U, ENTER, LEFT, UP, Terminal, plain
from tests.support import new_folder

PROMPT = "sonde> "
MORE = "...    "
STARTED = '(begin (display (+ 40 2)) (newline) '  # It shows 42 before the rest runs.


class TerminalTest(unittest.TestCase):
    def setUp(self):
        self.home = new_folder(self)

    def start(self, *arguments, **settings):
        terminal = Terminal(self.home, *arguments, **settings)
        self.addCleanup(terminal.close)
        self.greeting = terminal.expect(PROMPT)
        return terminal


class Basics(TerminalTest):
    def test_banner_values_and_leaving(self):
        terminal = self.start()
        self.assertIn(",help", self.greeting)
        self.assertEqual(terminal.enter("(+ 1 2)"), "$1 = 3\n")
        self.assertEqual(terminal.enter("(* $1 $1)"), "$2 = 9\n")
        terminal.type(CTRL_D)
        self.assertEqual(terminal.status(), 0)
        self.assertEqual(termios.tcgetattr(terminal.slave), terminal.modes_at_start)

    def test_input_of_several_lines(self):
        terminal = self.start()
        terminal.enter('(string-append "a(', MORE)
        terminal.enter('b" ; a comment (', MORE)
        self.assertEqual(terminal.enter('(string #\\)))'), '$1 = "a(\\nb)"\n')

    def test_a_pasted_block(self):
        terminal = self.start()
        terminal.type("\x1b[200~(define (f)\n\t7)\n; a comment\n,gc\n(f)\x1b[201~" + ENTER)
        terminal.expect("bytes in use")
        self.assertIn("$1 = 7", plain(terminal.expect(PROMPT)))

    def test_editing_steps_over_whole_characters(self):
        terminal = self.start()
        self.assertEqual(terminal.enter('"λ字"' + LEFT * 2 + "x"), '$1 = "λx字"\n')

    def test_the_prompt_starts_its_own_line(self):
        self.assertEqual(self.start().enter('(display "partial")'), "partial\n")

    def test_a_program_reads_from_the_terminal(self):
        terminal = self.start()
        terminal.type(STARTED + "(read-line))" + ENTER)
        terminal.expect("42\r\n")
        terminal.type("typed\n")
        self.assertIn('$1 = "typed"', plain(terminal.expect(PROMPT)))

    def answer(self, terminal, reader, typed, prompt=PROMPT):
        terminal.type(STARTED + reader + ")" + ENTER)
        terminal.expect("42\r\n")
        terminal.type(typed)
        return plain(terminal.expect(prompt))

    def test_each_evaluation_waits_for_its_own_answer(self):
        terminal = self.start()
        for reader, typed in [("(read)", "(a)  \n"), ("(read-char)", "y\n"), ("(read-u8)", "y\n"),
                              ("(read)", "last" + CTRL_D * 2)]:
            self.answer(terminal, reader, typed)
            self.assertIn('= "two words"', self.answer(terminal, "(read-line)", "two words\n"))

    def test_the_rest_of_an_answer_is_kept(self):
        terminal = self.start()
        self.answer(terminal, "(read)", "one two\n")
        self.assertEqual(terminal.enter("(read)"), "$2 = two\n")

    def test_a_stop_does_not_change_what_the_program_reads(self):
        terminal = self.start()
        terminal.enter("(define (rest) (read-line))")
        terminal.enter(",break rest")
        self.answer(terminal, "(read) (rest)", "one \n", "sonde [1]> ")
        terminal.enter(",bt", "sonde [1]> ")
        self.assertEqual(terminal.enter(",continue"), '$1 = " "\n')

    def test_an_error_without_frames_offers_no_backtrace(self):
        terminal = self.start("--heap-limit=8M")
        shown = terminal.enter("(let grow ((items '())) (grow (cons 1 items)))", "sonde [1]> ")
        self.assertRegex(shown, r"(?s)out of memory.*\n,q leaves this level.\n$")

    def test_ctrl_d_leaves_one_level(self):
        terminal = self.start()
        self.assertIn(",bt", terminal.enter("(car 1)", "sonde [1]> "))
        terminal.enter("(car 2)", "sonde [2]> ")
        terminal.type(CTRL_D)
        terminal.expect("sonde [1]> ")
        terminal.enter(",q")
        terminal.type(",q" + ENTER)
        self.assertEqual(terminal.status(), 0)

    def test_ctrl_d_inside_a_form_keeps_the_session(self):
        terminal = self.start()
        terminal.enter("(list 1", MORE)
        terminal.type(CTRL_D)
        self.assertIn("<repl>:1:1: ", plain(terminal.expect(PROMPT)))
        self.assertEqual(terminal.enter("2"), "$1 = 2\n")

    def test_a_long_source_line_is_cut_to_the_present_width(self):
        terminal = self.start(columns=200)
        terminal.enter("(define (f) (list " + "1 " * 30 + "(car 5) " + "2 " * 30 + "))")
        terminal.resize(40)
        _, source, caret, *_ = terminal.enter("(f)", "sonde [1]> ").splitlines()
        self.assertLessEqual(len(source), 40)
        self.assertRegex(source, "^  ….*…$")
        self.assertEqual(source.index("(car 5)"), caret.index("^"))

    def test_the_init_file(self):
        (self.home / ".sonde").write_text("(define greeting 'hello)\n(car 0)\n")
        self.assertEqual(self.start().enter("greeting"), "$1 = hello\n")
        self.assertIn(".sonde:2:1: car", plain(self.greeting))
        self.assertIn("unbound", self.start("-q").enter("greeting", "sonde [1]> "))


class Interrupts(TerminalTest):
    def check_interrupts(self, expression, *arguments):
        terminal = self.start(*arguments)
        terminal.enter("(define kept 7) (define (forever) (forever))")
        terminal.type(STARTED + expression + ")" + ENTER)
        terminal.expect("42\r\n")
        terminal.type(CTRL_C)
        self.assertIn("Paused.", terminal.expect("sonde [1]> "))
        terminal.enter(",abort")
        self.assertRegex(terminal.enter("kept"), r"^\$\d = 7\n$")

    def test_loops_in_every_tier(self):
        for tier in "on", "off", "eager":
            for loop in "(let l () (l))", "(do ((i 0 (+ i 1))) (#f))", "(forever)":
                with self.subTest(tier=tier, loop=loop):
                    self.check_interrupts(loop, f"--jit={tier}")

    def test_a_loop_of_continuations(self):
        self.check_interrupts("((call/cc call/cc) (call/cc call/cc))")

    def test_a_loop_that_catches_everything(self):
        self.check_interrupts("(let l () (guard (e (#t #f)) (forever)) (l))")

    def test_waiting_for_input(self):
        self.check_interrupts("(read-line)")

    def test_printing_a_large_value(self):
        terminal = self.start()
        terminal.type("(make-vector 1000000 (make-string 100000 #\\a))" + ENTER)
        terminal.expect("aaaa")
        terminal.type(CTRL_C)
        self.assertIn("interrupted", terminal.expect(PROMPT))

    def test_time_still_reports(self):
        terminal = self.start()
        terminal.type(",time " + STARTED + "(let l () (l)))" + ENTER)
        terminal.expect("42\r\n")
        terminal.type(CTRL_C)
        self.assertRegex(plain(terminal.expect(PROMPT)), r"(?s)\^C\n;; .*real time.*interrupted")

    def test_at_the_prompt_it_drops_the_entry_and_no_more(self):
        terminal = self.start()
        terminal.enter("(define (f x)", MORE)
        terminal.type("(car")
        terminal.expect("(car")
        terminal.type(CTRL_C)
        self.assertNotIn("interrupted", terminal.expect(PROMPT))
        self.assertEqual(terminal.enter("(do ((i 0 (+ i 1))) ((= i 100000) i))"), "$1 = 100000\n")

    def test_a_program_ends_by_the_signal(self):
        terminal = Terminal(self.home, "-c", STARTED + "(let l () (l)))")
        self.addCleanup(terminal.close)
        terminal.expect("42\r\n")
        terminal.type(CTRL_C)
        terminal.expect("interrupted")
        self.assertEqual(terminal.status(), -signal.SIGINT)


class History(TerminalTest):
    def test_entries_outlive_a_crash_whole(self):
        first = self.start()
        first.enter("(+ 1", MORE)
        first.enter("#0=2)")
        first.enter("'other")
        first.process.kill()
        second = self.start()
        second.type(UP + UP + ENTER)
        second.expect(" = 3\r\n")
        self.assertEqual((self.home / ".sonde_history").stat().st_mode & 0o777, 0o600)

    def test_lines_that_look_like_stamps_and_empty_ones_come_back(self):
        first = self.start()
        for line in '"a', ";2 items", "", ";1700000000":
            first.enter(line, MORE)
        shown = first.enter('b"')
        self.assertEqual(shown, '$1 = "a\\n;2 items\\n\\n;1700000000\\nb"\n')
        for terminal in self.start(), first:
            terminal.type(UP + ENTER)
            terminal.expect(shown.removeprefix("$1").rstrip())

    def test_a_file_with_no_guarded_line_loads(self):
        (self.home / ".sonde_history").write_text(";1700000000\n(+ 1\n2)\n;1700000001\n'other\n")
        terminal = self.start()
        terminal.type(UP + UP + ENTER)
        terminal.expect(" = 3\r\n")

    def test_a_recalled_entry_can_be_edited(self):
        terminal = self.start()
        terminal.enter("(list 1)")
        self.assertEqual(terminal.enter(UP + CTRL_A + "'"), "$2 = (list 1)\n")

    def test_two_sessions_share_the_file(self):
        first, second = self.start(), self.start()
        first.enter("'first")
        second.enter("'second")
        self.assertRegex((self.home / ".sonde_history").read_text(), "(?s)'first.*'second")

    def test_a_script_is_not_taken_for_the_file(self):
        script = self.home / "tool"
        script.write_text("#!/usr/bin/env sonde\n")
        terminal = self.start(SONDE_HISTORY="tool")
        self.assertIn("cannot save the history in tool: it is a script", self.greeting)
        terminal.enter("1")
        self.assertEqual(script.read_text(), "#!/usr/bin/env sonde\n")

    def test_a_file_that_cannot_be_written_is_reported_once(self):
        terminal = self.start(SONDE_HISTORY=str(self.home / "missing\a" / "history"))
        self.assertRegex(terminal.enter("1"), r"cannot save the history in .*missing\\a/history")
        self.assertEqual(terminal.enter("2"), "$2 = 2\n")


class Completion(TerminalTest):
    def check_completes(self, terminal, typed, completed):
        terminal.type(typed + "\t")
        self.assertEqual(plain(terminal.expect(completed)), completed)
        terminal.type(CTRL_U)
        terminal.enter("")

    def test_words(self):
        (self.home / "shapes.scm").touch()
        terminal = self.start()
        terminal.enter("(define a-long-name 1)")
        for typed, completed in [
            ("(list a-lo", "(list a-long-name "),
            ("(string->sy", "(string->symbol "),
            ("(define-rec", "(define-record-type "),
            (",disas", ",disassemble "),
            (",help prof", ",help profile "),
            (",time (a-lo", ",time (a-long-name "),
            (",tr (f) #:wit", ",tr (f) #:within "),
            (",pr (f) #:display-style tre", ",pr (f) #:display-style tree "),
            (",option he", ",option heap-limit "),
            (",view sha", ",view shapes.scm "),
            (",load sha", ",load shapes.scm "),
            ('(load "sha', '(load "shapes.scm'),
        ]:
            with self.subTest(typed):
                self.check_completes(terminal, typed, completed)

    def test_a_second_tab_lists_the_choices(self):
        terminal = self.start()
        terminal.type(",tra\t\t")
        self.assertRegex(plain(terminal.expect(PROMPT)), r"trace +tracepoint +traps")

    def ask(self, terminal, keys="\t\t"):
        terminal.type("(list " + keys)
        terminal.expect("(y or n)")

    def test_many_choices_wait_for_an_answer(self):
        terminal = self.start()
        for keys, answer in ("\t\t", "n"), ("\t\t", "\a"), ("\x1b?", "n"):
            self.ask(terminal, keys)
            terminal.type(answer)
            self.assertEqual(plain(terminal.expect("(list ")), "\n" + PROMPT + "(list ")
            self.assertRegex(terminal.enter("1)"), r"^\$\d = \(1\)\n$")

    def test_many_choices_come_a_screen_at_a_time(self):
        terminal = self.start()
        self.ask(terminal)
        terminal.type("y")
        self.assertEqual(terminal.expect("--More--").count("\n"), 24)
        terminal.type("q")
        terminal.expect("(list ")
        self.assertEqual(terminal.enter("1)"), "$1 = (1)\n")

    def test_ctrl_c_ends_the_question(self):
        terminal = self.start()
        self.ask(terminal)
        terminal.type(CTRL_C)
        terminal.expect("\x1b[?2004l")  # Readline has let go of the line.
        terminal.type("(+ 1 2)" + ENTER)
        terminal.expect(" = 3\r\n")


class Brackets(TerminalTest):
    def blink(self, terminal, typed):
        """The escapes that take the cursor to the bracket that a `)` after `typed` closes."""
        terminal.type(typed + ")")
        terminal.expect("\x1b7")
        return terminal.expect("G")

    def test_strings_and_characters_are_passed_over(self):
        self.assertEqual(self.blink(self.start(), '\'字 (list "(" #\\( #\\a'), "\x1b[12G")

    def test_guiles_symbols_and_comments_are_passed_over(self):
        self.assertEqual(self.blink(self.start(), r"(list '#{ ( \}# }# #! ( !# #!fold-case"),
                         "\x1b[8G")

    def test_keys_that_are_typed_ahead_do_not_wait_for_a_blink(self):
        terminal = self.start()
        terminal.type("(+ (* 2 3) 1)" + ENTER)
        self.assertNotIn("\x1b7", terminal.expect("$1"))

    def test_a_bracket_on_an_earlier_line(self):
        terminal = self.start()
        terminal.enter("(list (+ 1", MORE)
        terminal.enter("2", MORE)
        self.assertEqual(self.blink(terminal, "3"), "\x1b[2A\x1b[14G")


class Colour(TerminalTest):
    def session(self, **variables):
        terminal = self.start(**variables)
        terminal.type("1 (car 1)" + ENTER)
        return self.greeting + terminal.expect("sonde [1]> ")

    def test_by_default(self):
        for variables in {}, {"NO_COLOR": ""}:
            self.assertIn("\x1b[1;31mcar: expected a pair", self.session(**variables))

    def test_no_color(self):
        self.assertNotRegex(self.session(NO_COLOR="1"), r"\x1b\[[0-9;]*m")

    def test_a_dumb_terminal(self):
        self.assertNotIn("\x1b", self.session(TERM="dumb"))
