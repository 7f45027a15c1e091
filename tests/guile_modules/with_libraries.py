"""Guile's own modules, loaded from its sources, give the results that they give in Guile."""

from tests.guile_modules import comparison


class WithLibraries(comparison.ComparedWithGuile):
    def test_small_modules(self):
        self.assert_same_as_guile("small_modules.scm")
