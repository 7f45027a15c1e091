"""`sonde upload --pyroscope`, against the stand-in."""

import shutil

from tests.export.recordings import PROGRAMS
from tests.export.test_pprof_servers import scalar
from tests.recording.common import TRACE
from tests.share.common import SharingCase, model_totals, totals
from tests.share.pyroscope import Pyroscope
from tests.support import PATIENCE

SECOND = 10**9


class Push(SharingCase):
    def setUp(self):
        super().setUp()
        self.server = Pyroscope()
        self.url = self.listen(self.server)

    def command(self, *options, name="shop", recording="run.sonde"):
        return "upload", recording, "--pyroscope", self.url, "--name", name, *options

    def assert_has_the_whole_run(self):
        self.assertEqual(dict(self.server.totals()), model_totals(self.model()))

    def test_time_and_allocation_arrive_whole_under_the_name(self):
        self.sonde("profile", "-o", "run.sonde", PROGRAMS / "mixed.scm", "10")
        name = "shop{region=eu & λ,build=1+2%}"
        done = self.sonde(*self.command("--interval", "3600", name=name))
        self.assertEqual(done.stdout, f"Sent 2 profiles to {self.url}/ingest\n")
        self.assertEqual(self.server.names, {name})
        self.assert_has_the_whole_run()

    def test_a_long_run_is_cut_by_time(self):
        self.make_up(9999, 15001)
        self.sonde(*self.command())
        self.assertEqual(
            [(scalar(pprof.top, 9) - self.began, scalar(pprof.top, 10), totals(pprof)["samples"],
              set(pprof.figures()[0])) for pprof in self.server.profiles],
            [(0, 10 * SECOND, 9999, {"row-0"}), (10 * SECOND, 10 * SECOND, 10000, {"row-1"}),
             (20 * SECOND, 5 * SECOND, 5001, {"row-1"})])

    def test_too_many_stacks_are_fitted(self):
        self.make_up(*[1] * 17000)
        done = self.sonde(*self.command("--interval", "60"))
        self.assertIn("17000 stacks were merged", done.stderr)
        self.assertEqual(self.server.totals()["samples"], 17000)

    def test_an_old_run_is_tried_to_its_end(self):
        self.make_up(25000, age=7200)
        said = self.refused(*self.command())
        self.assertEqual(said.count("400: the profile is outside the ingestion window"), 1)
        self.assertIn("refused 3 of 3 profiles, which are over an hour old", said)

    def test_any_other_refusal_is_final(self):
        self.make_up(25000)
        self.assertIn("answered 400: name: invalid application name",
                      self.refused(*self.command("--follow", name="my shop")))
        self.assertEqual(len(self.requests), 1)

    def test_retries_end_once_the_run_is_over(self):
        self.make_up(10)
        self.server.is_down = True
        self.assertIn("503: no ingester is ready", self.refused(*self.command()))
        self.assertEqual(len(self.requests), 1)
        said = self.refused(*self.command("--follow", "--retries", "1"))
        self.assertEqual((said.count("trying again"), len(self.requests)), (1, 3))

    def test_a_trace_has_nothing_to_send(self):
        shutil.copy(TRACE, self.folder / "run.sonde")
        self.assertIn("is a call trace", self.refused(*self.command()))
        self.assertEqual(self.requests, [])

    def follow(self, how):
        program = self.start_waiting(how)
        return program, self.start(*self.command("--follow", "--interval", "1"))

    def assert_ends_whole(self, program, follower):
        program.terminate()
        _, errors = follower.communicate(timeout=PATIENCE)
        self.assertEqual(follower.returncode, 0, errors)
        program.communicate(timeout=PATIENCE)
        self.assertEqual(self.server.totals()["cpu"], model_totals(self.model())["cpu"])

    def test_following_sends_the_last_samples_of_a_program_that_waits(self):
        program, follower = self.follow("reading")
        self.eventually(lambda: self.server.totals()["cpu"])
        self.assert_ends_whole(program, follower)

    def test_following_through_an_outage_loses_nothing(self):
        self.server.is_down = True
        program, follower = self.follow("running")
        self.assertIn("no ingester is ready; trying again", follower.stderr.readline())
        self.eventually(lambda: len(self.requests) >= 3)
        self.assertEqual(len({request.body for request in self.requests}), 1)
        self.server.is_down = False
        self.eventually(lambda: len(self.server.profiles) >= 2)
        self.assert_ends_whole(program, follower)
