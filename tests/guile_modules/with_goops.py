"""GOOPS behaves as it does in Guile, and Guile's modules can build on it."""

from tests.guile_modules import comparison
from tests.support import run_sonde


class WithGoops(comparison.ComparedWithGuile):
    def test_classes_and_slots(self):
        self.assert_same_as_guile("goops/classes.scm")

    def test_generics_and_methods(self):
        self.assert_same_as_guile("goops/generics.scm")

    def test_the_metaobject_protocol(self):
        self.assert_same_as_guile("goops/protocol.scm")

    def test_guiles_modules(self):
        self.assert_same_as_guile("goops/modules.scm")

    def test_saved_objects_load_again(self):
        """Guile 3.0.8 cannot run its own module for this, so there is nothing to compare with."""
        program = """
            (use-modules (oop goops) (oop goops save))
            (define-class <link> () (next #:init-keyword #:next #:accessor next))
            (define ring (make <link>))
            (set! (next ring) (list "label" ring))
            (eval-string (call-with-output-string
                          (lambda (port) (save-objects (list (cons 'copy ring)) port))))
            (write (list (car (next copy)) (eq? (cadr (next copy)) copy) (eq? copy ring)))"""
        result = run_sonde("--guile", "-c", program)
        self.assertEqual((result.stdout, result.stderr), ('("label" #t #f)', ""))

    def test_foreign_objects_are_finalized(self):
        program = """
            (use-modules (oop goops) (system foreign-object))
            (define-foreign-object-type <file> make-file (descriptor)
              #:finalizer (lambda (file) (write (descriptor file))))
            (define kept (make-file 3))
            (define (drop) (make-file 4) #f)
            (drop)
            (gc)"""
        result = run_sonde("--guile", "-c", program)
        self.assertEqual((result.stdout, result.stderr), ("4", ""))
