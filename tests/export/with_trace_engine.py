"""The engine of Chrome's DevTools reads our trace events."""

import json
from collections import Counter

from tests.export.recordings import HERE, JUMPS, ExportCase, figures_of, run, shape_of, walk


def without_instants(spans):
    return [span | {"children": without_instants(span["children"])}
            for span in spans if not span["isInstant"]]


class TraceEngine(ExportCase):
    def tracks(self):
        """Also checks that the engine dropped no event, as it does one that does not nest."""
        path = self.export("chrome")
        tracks = json.loads(run("node", HERE / "trace_engine.js", path))
        phases = Counter(event["ph"] for event in json.loads(path.read_text())["traceEvents"])
        self.assertEqual(phases["B"], phases["E"])
        self.assertEqual(sum(1 for spans in tracks.values() for _ in walk(spans)),
                         phases["B"] + phases["I"])
        return tracks

    def assert_near(self, found, expected, spans):
        """Each event may have moved a nanosecond, to keep it from another."""
        self.assertEqual(found.keys() | expected.keys(), found.keys())
        slack = 2 * sum(1 for _ in walk(spans))
        for name in found:
            self.assertAlmostEqual(found[name], expected[name], delta=slack, msg=name)

    def test_calls_nest_across_jumps(self):
        self.record("trace", "jumps.scm")
        tracks = self.tracks()
        self.assertEqual(shape_of(without_instants(tracks["calls"])), JUMPS)
        self.assertEqual(tracks["calls"][0]["args"], {"call": "(fibo 3)"})
        self.assertEqual(
            {span["args"]["line"] for span, _ in walk(tracks["calls"]) if span["isInstant"]},
            {";; escape with out", ";; raise oops", ";; re-entry with 10"})
        self.assertIn(["major collection"], shape_of(tracks["collections"]))

    def test_names_of_the_browsers_own_events(self):
        program = self.folder / "paint.scm"
        program.write_text("(define (Paint) 1) (Paint)")
        self.record("trace", program)
        self.assertEqual(shape_of(self.tracks()["calls"]), [[f"Paint@{program}:1:1"]])

    def test_samples_zones_and_collections(self):
        self.record_mixed()
        tracks = self.tracks()
        own, cumulative = figures_of(tracks["samples"])
        self.assert_near(own, self.own(), tracks["samples"])
        self.assert_near(cumulative, self.cumulative(), tracks["samples"])
        self.assertAlmostEqual(sum(own.values()) / 1e9, self.table().total, delta=0.0052)

        zones = Counter()
        for sample in self.model["samples"]:
            zones["zone " + self.model["zones"][sample["zone"]]] += sample["nanoseconds"]
        self.assert_near(figures_of(tracks["zones"])[0], zones, tracks["zones"])
        self.assertEqual([span["amount"] for span in tracks["collections"]],
                         [collection["nanoseconds"] for collection in self.model["collections"]])
