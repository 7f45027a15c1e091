"""Files, processes, signals and sockets behave as they do in Guile."""

from tests.guile_modules import comparison


class WithPosix(comparison.ComparedWithGuile):
    def test_files_descriptors_and_users(self):
        self.assert_same_as_guile("posix_files.scm")
