"""What the tests of `sonde dap` share."""

from pathlib import Path

from tests.remote.running import Running
from tests.support import SONDE
from tools.dap_client import DapClient, Refusal

SHOP = Path(__file__).resolve().parent / "programs/shop.scm"
SPIN = "(define (spin n) (if (< n 0) n (spin (+ n 1))))\n"


def line_of(comment):
    lines = SHOP.read_text(encoding="utf-8").splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f";{comment}"))


def values(variables):
    return {name: variable["value"] for name, variable in variables.items()}


def places(frames):
    return [(frame["name"], frame["line"]) for frame in frames]


class Editing(Running):
    def adapter(self, **options):
        """The adapter must end well, which under a sanitizer means with no leak."""
        client = DapClient(SONDE, cwd=self.folder, **options)
        self.addCleanup(lambda: self.assertEqual(client.close(), 0))
        return client

    def debug(self, source, *breakpoints, filters=None, **arguments):
        """Launches a text or a file with these breakpoints, and lets it run."""
        self.program = source if isinstance(source, Path) else self.folder / "main.scm"
        if source != self.program:
            self.program.write_text(source, encoding="utf-8")
        client = self.adapter()
        self.pid = client.begin("launch", program=str(self.program), **arguments)
        self.breakpoints = client.break_at(self.program, *breakpoints)
        if filters is not None:
            client.ask("setExceptionBreakpoints", filters=filters)
        client.ask("configurationDone")
        return client

    def assert_ends(self, client, status=0, **output):
        self.assertEqual(client.event("exited")["exitCode"], status, client.output)
        client.event("terminated")
        self.assertEqual({category: client.output[category] for category in output}, output)
        self.assertNotIn("stopped", [message.get("event") for message in client.kept])

    def assert_refused(self, client, reason, command, **arguments):
        with self.assertRaisesRegex(Refusal, reason):
            client.ask(command, **arguments)
