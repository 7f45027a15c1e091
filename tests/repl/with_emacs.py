"""Emacs runs Sonde as an inferior Scheme, and follows its error messages."""

import os
import subprocess
import unittest

from tests.support import SONDE, new_folder

RUN_SCHEME = """
(require 'cmuscheme)
(defvar raw "")
(defun await (pattern)
  (with-timeout (60 (error "No %S in %S" pattern raw))
    (while (not (string-match-p (concat pattern "\\\\'") raw))
      (accept-process-output nil 0.05))))
(defun enter (line pattern)
  (setq raw (concat raw "«" line "»"))
  (goto-char (point-max))
  (insert line)
  (comint-send-input)
  (await pattern))
(add-hook 'comint-preoutput-filter-functions (lambda (text) (setq raw (concat raw text)) text))
(run-scheme (combine-and-quote-strings (list (getenv "SONDE") "-q")))
(await "sonde> ")
(setq raw "")
(enter "(+ 1 2)" "sonde> ")
(enter "(define (twice x)\\n\\t(* 2 x))" "sonde> ")
(with-temp-buffer
  (insert "(twice\\n 21)")
  (scheme-send-region (point-min) (point-max)))
(await "42\\nsonde> ")
(with-temp-file "loaded.scm" (insert "(display 'loaded)"))
(scheme-load-file "loaded.scm")
(await "loaded\\nsonde> ")
(enter ",tr (twice 1)" "sonde> ")
(enter "(twice 'x)" "sonde \\\\[1]> ")
(setq raw (concat raw (if (save-excursion (forward-line 0) (looking-at comint-prompt-regexp))
                          "" "[no prompt]")))
(enter ",q" "sonde> ")
(enter "(begin (display 'spinning) (force-output) (let loop () (loop)))" "spinning")
(comint-interrupt-subjob)
(await "> ")
(princ raw)
"""

COMPILE = """
(require 'compile)
(defvar done nil)
(add-hook 'compilation-finish-functions (lambda (&rest _) (setq done t)))
(compile (concat (shell-quote-argument (getenv "SONDE")) " " (getenv "ARGUMENTS")))
(with-timeout (60 (error "It did not finish"))
  (while (not done) (accept-process-output nil 0.05)))
(first-error)
(with-current-buffer (window-buffer (selected-window))
  (goto-char (window-point))
  (princ (format "%s:%d:%s" (buffer-name) (line-number-at-pos)
                 (buffer-substring (point) (line-end-position)))))
"""


class Emacs(unittest.TestCase):
    def setUp(self):
        self.folder = new_folder(self)

    def emacs(self, program, **environment):
        (self.folder / "test.el").write_text(program, encoding="utf-8")
        finished = subprocess.run(
            ["emacs", "--batch", "-Q", "-l", "test.el"], cwd=self.folder, capture_output=True,
            env={**os.environ, "SONDE": str(SONDE), "LC_ALL": "C.UTF-8", **environment,
                 "TERM": "dumb"},  # As Emacs sets it, but for --batch.
            encoding="utf-8", timeout=200, check=False)
        self.assertEqual(finished.returncode, 0, finished.stderr)
        return finished.stdout

    def test_run_scheme(self):
        transcript = self.emacs(RUN_SCHEME)
        self.assertNotRegex(transcript, r"[\x00-\x08\x0b-\x1f]")
        self.assertEqual(transcript.partition("<repl>:")[0],
                         "«(+ 1 2)»$1 = 3\n"
                         "sonde> «(define (twice x)\n\t(* 2 x))»sonde> $2 = 42\n"
                         "sonde> loaded\n"
                         "sonde> «,tr (twice 1)»trace: (twice 1)\ntrace: 2\n$3 = 2\n"
                         "sonde> «(twice 'x)»")
        self.assertRegex(transcript, r"(?s)sonde \[1\]> «,q»sonde> .*Paused.\n")

    def follow(self, text, arguments="main.scm", setup=""):
        (self.folder / "main.scm").write_text(text, encoding="utf-8")
        return self.emacs(setup + COMPILE, ARGUMENTS=arguments)

    def test_compilation_mode_finds_each_kind_of_error(self):
        for text, place in {
            "(define (f x)\n  (+ 1 (car x)))\n(f 5)\n": "2:(car x)))",
            "(display 1)\n(list λ)\n": "2:λ)",
            "\n(list 1 (if))\n": "2:(if))",
            "(list 'é #\\nosuch)\n": "1:#\\nosuch)",
        }.items():
            self.assertEqual(self.follow(text), f"main.scm:{place}")

    def test_compilation_mode_finds_a_library_and_passes_over_a_report(self):
        (self.folder / "my lib").mkdir()
        (self.folder / "my lib/part.scm").write_text("\n   (car 1)\n", encoding="utf-8")
        self.assertEqual(self.follow('(load "my lib/part.scm")', "cover main.scm"),
                         "part.scm:2:(car 1)")

    def test_columns_count_characters(self):
        setup = "(setq compilation-error-screen-columns nil)"
        self.assertEqual(self.follow("\t(list '名 (car 1))\n", setup=setup), "main.scm:1:(car 1))")
