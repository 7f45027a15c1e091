"""The data types and small procedures of Guile's core give the results that they give in Guile."""

from tests.guile_modules import comparison


class WithCore(comparison.ComparedWithGuile):
    def test_arrays(self):
        self.assert_same_as_guile("arrays.scm")

    def test_core_procedures(self):
        self.assert_same_as_guile("core_procedures.scm")

    def test_error_keys_and_nil(self):
        self.assert_same_as_guile("error_keys.scm")

    def test_sandbox_and_stack_limits(self):
        self.assert_same_as_guile("sandbox.scm")

    def test_suspendable_ports(self):
        self.assert_same_as_guile("suspendable_ports.scm")
