"""Guile's own modules, loaded from its sources, give the results that they give in Guile."""

from tests.guile_modules import comparison


class WithLibraries(comparison.ComparedWithGuile):
    def test_small_modules(self):
        self.assert_same_as_guile("small_modules.scm")

    def test_getopt_long(self):
        self.assert_same_as_guile("getopt_long.scm")

    def test_vlist(self):
        self.assert_same_as_guile("vlist.scm")

    def test_peg(self):
        self.assert_same_as_guile("peg.scm")

    def test_match(self):
        self.assert_same_as_guile("match.scm")

    def test_pretty_print(self):
        self.assert_same_as_guile("pretty_print.scm")

    def test_format(self):
        self.assert_same_as_guile("format.scm")

    def test_dates(self):
        self.assert_same_as_guile("dates.scm")

    def test_threads(self):
        self.assert_same_as_guile("threads.scm")
