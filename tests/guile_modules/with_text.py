"""Guile's modules for text and ports give the results that they give in Guile."""

from tests.guile_modules import comparison


class WithText(comparison.ComparedWithGuile):
    def test_regex(self):
        self.assert_same_as_guile("regex.scm")

    def test_ports(self):
        self.assert_same_as_guile("ports.scm")

    def test_i18n(self):
        self.assert_same_as_guile("i18n.scm")

    def test_sxml(self):
        self.assert_same_as_guile("sxml.scm")

    def test_texinfo(self):
        self.assert_same_as_guile("manual.scm")

    def test_web(self):
        self.assert_same_as_guile("web.scm")

    def test_zlib(self):
        self.assert_same_as_guile("compression.scm")

    def test_r6rs_ports(self):
        self.assert_same_as_guile("r6rs_ports.scm")
