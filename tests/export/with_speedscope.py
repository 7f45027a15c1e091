"""speedscope's page reads our speedscope files."""

import json

from tests.export.recordings import (
    AWKWARD, HERE, JUMPS, ExportCase, figures_of, run, shape_of, walk,
)


class Speedscope(ExportCase):
    # One test, since starting the browser is most of the work.
    def test_samples_and_calls(self):
        self.record("trace", "jumps.scm")
        trace = self.export("speedscope").rename(self.folder / "trace.speedscope")
        self.record_mixed()
        sampled, traced = json.loads(
            run("node", HERE / "speedscope.js", self.export("speedscope"), trace))

        self.assertLessEqual(set(AWKWARD), set(sampled["table"]))
        self.assertEqual(
            [(profile["name"], profile["unit"]) for profile in sampled["profiles"]],
            [("time", "nanoseconds"), ("samples", "none"), ("bytes", "bytes"), ("objects", "none")])
        time, samples, allocated, _ = (profile["spans"] for profile in sampled["profiles"])
        self.assert_times(*figures_of(time))
        self.assertEqual(figures_of(samples)[0], self.own("samples"))
        self.assertEqual(figures_of(allocated)[0], self.allocated("bytes"))
        self.assertEqual(
            {(span["file"], span["line"]) for span, _ in walk(time) if span["name"] == "stir"},
            {("mixed.scm", 27)})

        self.assertEqual(shape_of(traced["profiles"][0]["spans"]), JUMPS)
