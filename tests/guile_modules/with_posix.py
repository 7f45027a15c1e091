"""Files, processes, signals and sockets behave as they do in Guile."""

from tests.guile_modules import comparison


class WithPosix(comparison.ComparedWithGuile):
    def test_files_descriptors_and_users(self):
        self.assert_same_as_guile("posix_files.scm")

    def test_processes_and_pipes(self):
        self.assert_same_as_guile("posix_processes.scm")

    def test_signals(self):
        self.assert_same_as_guile("posix_signals.scm")

    def test_sockets_and_polling(self):
        self.assert_same_as_guile("posix_sockets.scm")

    def test_the_web_server_and_client(self):
        self.assert_same_as_guile("posix_web.scm")
