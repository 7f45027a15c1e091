"""Structs, records and exceptions behave as they do in Guile, and its modules can build on them."""

from tests.guile_modules import comparison


class WithStructs(comparison.ComparedWithGuile):
    def test_structs(self):
        self.assert_same_as_guile("structs.scm")

    def test_conditions(self):
        self.assert_same_as_guile("conditions.scm")

    def test_r6rs(self):
        self.assert_same_as_guile("r6rs.scm")
