"""Editing a module's file while the REPL runs."""

import tempfile
import unittest

from tests.support import run_sonde

MODULE = '(define-module (m) #:export (f {}))\n(define (f) {})\n'
LIBRARY = '(define-library (m) (import (scheme base)) (export f) (begin (define (f) {})))'


def save(text):
    quoted = text.replace('\n', ' ')
    return f'(with-output-to-file "m.scm" (lambda () (display "{quoted}")))'


def session(*lines):
    with tempfile.TemporaryDirectory() as folder:
        return run_sonde(input='\n'.join(lines), cwd=folder, merged=True).stdout


class Reload(unittest.TestCase):
    def test_importers_get_new_definitions_and_exports(self):
        output = session(save(MODULE.format('', 1)), ',import (m)', '(define (g) (list (f) h))',
                         save(MODULE.format('h', 2) + '(define h 3)'), ',reload (m)', '(g)')
        self.assertEqual(output, '$1 = (2 3)\n')

    def test_library(self):
        output = session(save(LIBRARY.format(1)), ',import (m)', '(define (g) (f))', '(g)',
                         save(LIBRARY.format(2)), ',reload (m)', '(g)')
        self.assertEqual(output, '$1 = 1\n$2 = 2\n')

    def test_module_that_failed_is_loaded_again(self):
        output = session(save(MODULE.format('', 1) + '(car 0)'), '(use-modules (m))',
                         save(MODULE.format('', 2)), '(use-modules (m))', '(f)', ',module')
        self.assertIn('m.scm:1:', output)
        self.assertTrue(output.endswith('$1 = 2\n(guile-user)\n'), output)
