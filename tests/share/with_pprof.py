"""`go tool pprof` pulls from `sonde serve`."""

import subprocess
from collections import Counter

from tests.export.recordings import whole_number
from tests.export.with_pprof import ROW
from tests.share.common import model_totals
from tests.share.serving import ServingCase


class Pulling(ServingCase):
    def setUp(self):
        super().setUp()
        (self.folder / "kept").mkdir()
        self.serve("busy", "--keep", "kept")

    def pprof(self, endpoint, *options):
        return subprocess.run(["go", "tool", "pprof", "-top", "-nodefraction=0", *options,
                               self.url + endpoint], capture_output=True, encoding="utf-8")

    def pull(self, endpoint, kind, *options):
        """pprof's flat column by name, and the model of the recording that it was served from."""
        done = self.pprof(endpoint, *options)
        self.assertIn(f"Type: {kind}\n", done.stdout, done.stderr)
        _, *fields = ROW.split(done.stdout)
        own = Counter()
        for flat, label in zip(fields[::3], fields[2::3]):
            own[label.split()[0]] += whole_number(flat)
        [recording] = (self.folder / "kept").iterdir()
        return +own, self.model(recording)

    def test_time(self):
        own, model = self.pull("profile", "cpu", "-seconds=1", "-unit=ns")
        self.assertEqual(own.total(), model_totals(model)["cpu"])
        [spin] = [each for each in model["procedures"] if each["name"] == "spin"]
        self.assertEqual(own["spin"], spin["self"]["nanoseconds"])

    def test_allocation(self):
        own, model = self.pull("allocs", "alloc_space", "-unit=B")
        self.assertEqual(own.total(), model_totals(model)["alloc_space"])
        self.assertIn(own.most_common(1)[0][0], ("hoard", "make-vector"))

    def test_the_live_heap(self):
        own, model = self.pull("heap", "inuse_space", "-unit=B")
        self.assertEqual(own.total(), sum(term["bytes"] for term in model["terms"]))
        self.assertEqual(own.most_common(1)[0][0], "vector")
