"""callgrind_annotate reads our callgrind files."""

import re
from collections import Counter

from tests.export.recordings import PROGRAMS, ExportCase, in_lines, run, whole_number

ROW = re.compile(r"^ *([\d,]+) +(?:mixed\.scm|\?\?\?):(.*)$", re.M)


def annotate(path, *options):
    return run("callgrind_annotate", "--threshold=100", "--show-percs=no", *options, path,
               cwd=PROGRAMS)


def column(path, event, *options):
    text = annotate(path, "--auto=no", f"--show={event}", *options)
    return +Counter({name: whole_number(amount) for amount, name in ROW.findall(text)})


class Callgrind(ExportCase):
    def test_procedures_and_lines(self):
        self.record_mixed()
        path = self.export("callgrind")
        own = column(path, "Nanoseconds")
        cumulative = column(path, "Nanoseconds", "--inclusive=yes")
        self.assertEqual(cumulative.pop("<program>"), sum(own.values()))
        self.assert_times(own, cumulative, in_lines)
        self.assertEqual(column(path, "Samples"), self.own("samples", in_lines))
        self.assertEqual(column(path, "Bytes"), self.allocated("bytes", in_lines))

        source = annotate(path, "--auto=yes", "--show=Samples")
        self.assertRegex(source, rf"\n *{self.table().samples:,} +PROGRAM TOTALS\n")
        self.assertRegex(source, rf"\n *{self.own('samples')['stir']:,} +\(define \(stir x\)")
        self.assertNotIn("calls=0", path.read_text())
