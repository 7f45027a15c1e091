"""A line breakpoint follows its expression when its file is edited and loaded again."""

import re
import unittest

from tests.support import new_folder, run_sonde

AREA = """(define (area w h)
  (check w)
  (display w)
  (* w h)) ;!
"""
CHECK = "(define (check x)\n  (display x)\n  x)\n"
MANY = "".join(f"  (display {i})\n" for i in range(1500))

# In each version, ;! ends the line that has the breakpoint.
EDITS = {
    "lines above": (AREA, ";; New.\n\n" + CHECK + AREA),
    "definitions swapped": (AREA + CHECK, CHECK + AREA),
    "changed": (CHECK + AREA, AREA.replace("(* w h)", "(newline)\n  (* w h 2)")),
    "replaced": (AREA.replace("(display w)", "(display w) ;!").replace(")) ;!", "))"),
                 "\n(define (area w h)\n  (check w)\n  (newline) ;!\n  (* w h))"),
    "wrapped": (AREA, AREA.replace("(* w h))", "(when (> w 0)\n\n    (* w h)))")),
    "joined": (AREA, "(define (area w h) (check w)\n  (display w) (* w h)) ;!"),
    "split": ("(define (f x) (car x)) ;!", "(define (f x)\n  ;; Why.\n  (car x)) ;!"),
    "renamed and changed": (CHECK + AREA, AREA.replace("area", "size").replace("*", "+") + CHECK),
    "moved to another procedure": (
        AREA, "(define (product w h)\n  (* w h)) ;!\n(define (area w h)\n  (product w h))"),
    "one of several copies": (
        "(define (f)\n  (newline)\n  (g 1)\n  (newline) ;!\n  (g 2)\n  (newline))",
        "(define (f)\n  (newline)\n  (g 0)\n  (newline)\n  (g 1)\n  (newline) ;!\n  (g 2))"),
    "the same body under two names": (
        "(define (f x)\n  (car x))\n(define (g x)\n  (car x)) ;!",
        "(define (g x)\n  (car x)) ;!\n(define (f x)\n  (car x))"),
    "a variable": ("(define (f x y)\n  (if y\n      x ;!\n      y))",
                   "(define (f x y)\n  (display x)\n  (if y\n      x ;!\n      y))"),
    "taken out": ("(define (f)\n  (g 1)\n  (h 'two) ;!\n  (k 3))",
                  "\n\n(define (f)\n  (g 1)\n  (k 3)) ;!"),
    "the last taken out": (AREA, "\n\n\n(define (area w h)\n  (display ;!\n   w))"),
    "in a library": tuple(f"(define-library (m) (import (scheme base))\n(begin\n{text}))"
                          for text in ("(define (g x)\n(car x))\n(define (f x)\n(car x)) ;!\n",
                                       "(define (f x)\n(car x)) ;!\n(define (g x)\n(car x))")),
    "a large form": (f"(define (f)\n{MANY}  (car 1) ;!\n{MANY})",
                     f"(define (f)\n  (newline)\n{MANY}  (car 2) ;!\n{MANY}  (newline))"),
    "odd data": ("(define (f . x)\n  (g '#0=(a . #0#) #(1 (2)) '(() . 1)\n     (car x))) ;!",
                 "(define (f . x)\n  (g '#0=(a . #0#) #(1 (2))\n '(() . 1)\n     (cdr x))) ;!"),
    "before a fault in the text": (AREA, "\n" + AREA + "(define (g) #<"),
}


def marked_line(text):
    return text[:text.index(";!")].count("\n") + 1


class Following(unittest.TestCase):
    def session(self, versions, typed, *options):
        """In `typed`, {N} puts that version in the place of m.scm."""
        folder = new_folder(self)
        (folder / "lib").mkdir()
        for number, text in enumerate(versions):
            (folder / str(number)).write_text(text)
        copies = [f'(copy-file "{number}" "lib/m.scm")' for number in range(len(versions))]
        return run_sonde("-L", "lib", *options, input=typed.format(*copies), cwd=folder,
                         merged=True).stdout

    def test_edits(self):
        for name, (old, new) in EDITS.items():
            with self.subTest(name):
                output = self.session([old, new], "{0}\n,load lib/m.scm\n"
                                      f",bs m.scm {marked_line(old)}\n"
                                      "{1}\n,reload m.scm\n,traps")
                lines = re.findall(r"(?m)^Trap 0: breakpoint at m.scm:(\d+)$", output)
                self.assertEqual(lines, [str(marked_line(old)), str(marked_line(new))], output)

    def test_each_version_stops_at_its_own_line(self):
        versions = ["(define (f x)\n  (car x)\n  (cdr x))",
                    "(define (f x)\n  (list x)\n  (car x)\n  (cdr x))"]
        for options in ([], ["--jit=eager"], ["--stress=collect,stack"]):
            output = self.session(versions, """{0}
                ,load lib/m.scm
                ,bs m.scm 3
                (define old f)
                {1}
                ,reload lib/m.scm
                (f '(1))
                ,continue
                (old '(2))
                ,continue
                ,bs m.scm 3
                ,delete 0
                (old '(3))
                ,continue
                {0}
                ,reload m.scm
                ,bs m.scm 3
                (f '(4))""", *options)
            self.assertEqual(re.findall(r"Trap \d has.*|\(f \(\d.*", output), [
                "Trap 0 has moved: breakpoint at m.scm:4", "(f (1)) at lib/m.scm:4:3",
                "(f (2)) at lib/m.scm:3:3", "(f (3)) at lib/m.scm:2:3",
                "Trap 1 has moved: breakpoint at m.scm:2", "(f (4)) at lib/m.scm:2:3"])

    def test_a_definition_that_is_gone_for_a_while(self):
        other = "(define (other)\n  (list 1)\n  (list 2)\n  (list 3))\n"
        output = self.session([AREA, other, CHECK + AREA], """{0}
            ,load lib/m.scm
            ,bs m.scm 4
            {1}
            ,reload m.scm
            (other)
            {2}
            ,load lib/m.scm""")
        self.assertEqual(output.splitlines()[1:], [
            "Trap 0 has lost its expression, and stops only in the older code.", "$1 = (3)",
            "Trap 0 has moved: breakpoint at m.scm:7"])

    def test_reloading_a_module_by_its_name_or_its_file(self):
        for header, end in (("(define-module (m) #:export (f))", ""),
                            ("(define-library (m) (import (scheme base)) (export f) (begin", "))")):
            versions = [header + "\n" * n + f"(define (f) (list {n})){end}" for n in (1, 2, 3)]
            output = self.session(versions, """{0}
                ,import (m)
                (define (g) (f))
                ,bs m.scm 2 #:when #f
                {1}
                ,reload (m)
                (g)
                {2}
                ,reload "m.scm"
                (g)
                ,module""")
            self.assertEqual(output.splitlines()[1:], [
                "Trap 0 has moved: breakpoint at m.scm:3 #:when #f", "$1 = (2)",
                "Trap 0 has moved: breakpoint at m.scm:4 #:when #f", "$2 = (3)", "(guile-user)"])

    def test_a_plain_file_is_reloaded_where_it_was_loaded(self):
        output = self.session(["(define (f) 1)", "(define (f) 2)"], """{0}
            (define-module (home))
            ,load lib/m.scm
            ,module (guile-user)
            {1}
            ,reload m.scm
            (list ((@@ (home) f)) (defined? 'f))
            ,reload none.scm""")
        self.assertRegex(output, r"^\$1 = \(2 #f\)\n.*cannot read none.scm: No such file")
