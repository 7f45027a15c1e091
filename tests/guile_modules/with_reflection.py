"""Modules, variables, macros and syntax are the objects that they are in Guile."""

from tests.guile_modules import comparison


class WithReflection(comparison.ComparedWithGuile):
    def test_modules_and_variables(self):
        self.assert_same_as_guile("reflection.scm")

    def test_syntax(self):
        self.assert_same_as_guile("syntax.scm")

    def test_binders_observers_and_duplicate_imports(self):
        self.assert_same_as_guile("module_callbacks.scm")

    def test_reading_and_loading(self):
        self.assert_same_as_guile("reading.scm")
