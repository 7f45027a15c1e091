"""flamegraph.pl reads our folded stacks."""

import re
from collections import Counter
from xml.etree import ElementTree

from tests.export.recordings import ExportCase, figures_of, in_folded, run, whole_number

FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
SVG = "{http://www.w3.org/2000/svg}"
TITLE = re.compile(r"(.*) \(([\d,]+) samples, [\d.]+%\)")


def as_drawn(name):
    """flamegraph.pl itself turns angle brackets into round ones."""
    return in_folded(name).replace("<", "(").replace(">", ")")


def draw(path):
    """The picture's boxes, as a tree."""
    svg = run("perl", FLAMEGRAPH, "--minwidth=0", "--width=1000000000000", path)
    boxes = []
    for group in ElementTree.fromstring(svg).iter(SVG + "g"):
        name, amount = TITLE.fullmatch(group.findtext(SVG + "title")).groups()
        corner = [float(group.find(SVG + "rect").get(axis)) for axis in "xy"]
        boxes.append((corner, {"name": name, "amount": whole_number(amount), "children": []}))
    boxes.sort(key=lambda box: (box[0][0], -box[0][1]))
    under = boxes[:1]
    for corner, span in boxes[1:]:
        while under[-1][0][1] <= corner[1]:
            under.pop()
        under[-1][1]["children"].append(span)
        under.append((corner, span))
    return boxes[0][1]


class FlameGraph(ExportCase):
    def test_samples_and_time(self):
        self.record_mixed()
        everything = draw(self.export("folded"))
        self.assertEqual(everything["amount"], self.table().samples)
        self.assertEqual(figures_of(everything["children"])[0], self.own("samples", as_drawn))
        timed = draw(self.export("folded", "--measure", "time"))
        self.assert_times(*figures_of(timed["children"]), as_drawn)

        lines = self.export("folded").read_text().splitlines()
        stacks = Counter(line.rpartition(" ")[0] for line in lines)
        self.assertEqual(set(stacks.values()), {1})

    def test_allocation(self):
        self.record("profile", "--mode", "alloc", "mixed.scm", "3")
        own = figures_of(draw(self.export("folded"))["children"])[0]
        self.assertEqual(own, self.allocated("bytes", as_drawn))
        self.assertEqual(own.most_common(1)[0][0], "hoard")
