"""memlab reads our heap snapshots, and `go tool pprof` our profiles of the heap."""

import json

from tests.export.recordings import run
from tests.export.with_pprof import pprof, top
from tests.heap.common import HERE, LEAKY, HeapCase, retained


class Readers(HeapCase):
    def setUp(self):
        super().setUp()
        self.heap(LEAKY + "(define newest (list (car listeners)))", "-o", "heap.sonde")
        self.census = self.model("heap.sonde")
        terms = self.census["terms"]
        self.totals = {key: sum(term[key] for term in terms) for key in ("bytes", "objects")}
        self.roots = {terms[row["term"]]["name"]: size
                      for row, size in zip(self.census["retainers"], retained(self.census))
                      if row["parent"] is None and row["sharer"] is None}

    def export(self, name, *options):
        self.sonde("export", "heap.sonde", "--format", name, "-o", f"heap.{name}", *options)
        return self.folder / f"heap.{name}"

    def test_memlab_finds_the_same_totals_and_retained_sizes(self):
        found = json.loads(run("node", HERE / "memlab.js", self.export("heapsnapshot")))
        self.assertEqual(found["totals"], self.totals | {"bodies": 2000})
        by_name = {label.split()[0]: size for label, size in found["roots"].items()}
        for name in "listeners", "cache", "newest":
            self.assertEqual(by_name[name], self.roots[name], name)

    def test_pprof_has_the_totals_by_retainer(self):
        path = self.export("pprof")
        self.assertIn("Type: inuse_space\n", pprof(path, "-top"))
        own, cumulative = top(path, "-unit=B", "-nodecount=10000")
        self.assertEqual(own.total(), self.totals["bytes"])
        self.assertEqual(cumulative["cache"], self.roots["cache"])
        objects = top(path, "-sample_index=inuse_objects", "-nodecount=10000")[0]
        self.assertEqual(objects.total(), self.totals["objects"])

    def test_pprof_has_the_sites(self):
        own = top(self.export("pprof", "--sites"), "-unit=B")[0]
        self.assertEqual(own.total(), sum(each["bytes"] for each in self.census["allocations"]))
        self.assertEqual(own.most_common(1)[0][0], "make-bytevector")
