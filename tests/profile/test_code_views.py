"""The instructions, opcodes and units views."""

import re
import unittest

from tests.profile.reports import Report, sonde
from tests.support import needs_jit

VIEWS = ["flat", "units", "opcodes", "instructions", "instructions heavy", "instructions *",
         "instructions heavy #:limit 5", "units heavy", "instructions absent"]
INSTRUCTION = re.compile(r"(?m)^(?: *(\d+\.\d\d) +(\d+)| {16})    [ \dA-F]{4,}  (\S.*)")
UNIT = re.compile(r"(?m)^ *([\d.]+) +(\d+)" + r" +(\S+)" * 6 + " +(.*)")


def views(*flags):
    """Each view of one profile, without its footer; but the flat one whole."""
    reports = "".join(f'(display "=====\\n")\n,report {view}\n' for view in VIEWS)
    finished = sonde(*flags, input=f",load native.scm\n,pr (main) #:hz 4000\n{reports}")
    assert finished.returncode == 0, finished.stderr
    texts = dict(zip(VIEWS, finished.stdout.split("=====\n")[1:]))
    return {view: text if view == "flat" else text.split("---\n")[0]
            for view, text in texts.items()}


def listings(text):
    """By heading."""
    return {block.splitlines()[0]: block for block in text.split("\n\n")}


def share(listing):
    return sum(float(percent or 0) for percent, _, _ in INSTRUCTION.findall(listing))


def opcodes(text):
    rows = [line.split(maxsplit=6) for line in text.splitlines()[2:]]
    return {row[6]: [float(field) for field in row[:6]] for row in rows}


class Checks:
    """One profile serves all of a class's checks."""

    flags = ()

    def test_views(self):
        self.views = views(*self.flags)
        self.flat = Report(self.views["flat"])
        for name in [name for name in dir(self) if name.startswith("check_")]:
            with self.subTest(name):
                getattr(self, name)()


class Interpreted(Checks, unittest.TestCase):
    flags = ("--jit=off",)

    def check_there_is_one_row_for_the_interpreter(self):
        [row] = UNIT.findall(self.views["units"])
        self.assertEqual((row[0], int(row[1]), row[2], row[8]),
                         ("100.00", self.flat.samples, "0.0", "<interpreted>"))

    def check_operations_add_up_and_are_named_after_built_ins(self):
        rows = opcodes(self.views["opcodes"])
        self.assertEqual(sum(row[1] for row in rows.values()), self.flat.samples)
        self.assertLessEqual({"call sqrt", "call *", "constant"}, set(rows))
        self.assertGreater(rows["constant"][3], 50)
        self.assertLess(rows["call *"][3], 50)

    def check_source_stands_above_its_bytecode(self):
        text = self.views["instructions heavy"]
        self.assertEqual(list(listings(text)), ["Bytecode of heavy  native.scm:3:1"])
        self.assertRegex(text, r";; native.scm:4 in heavy: \(sqrt .*\n.* 0  constant r2 1.0")

    def check_a_built_ins_time_goes_to_its_call(self):
        listing = listings(self.views["instructions *"])["Bytecode of multiply  native.scm:8:1"]
        [percent] = [p for p, _, text in INSTRUCTION.findall(listing) if " * " in text]
        self.assertGreater(float(percent), self.flat["*"].percent - 0.02)

    def check_an_absent_procedure_is_told_of(self):
        self.assertEqual(self.views["instructions absent"],
                         "The profile has no bytecode to show for that.\n")


@needs_jit
class Native(Checks, unittest.TestCase):
    def check_units_add_up(self):
        rows = UNIT.findall(self.views["units"])
        self.assertEqual(sum(int(row[1]) for row in rows), self.flat.samples)
        by_title = {row[8].split("  ")[0]: row for row in reversed(rows)}
        self.assertGreater(float(by_title["loop in run"][2]), 50)
        self.assertGreater(float(by_title["loop in multiply"][3]), 50)
        self.assertEqual(by_title["step"][6:8], ("1", "retired"))

    def check_a_procedure_leads_to_the_unit_that_inlines_it(self):
        self.assertIn("loop in run", UNIT.findall(self.views["units heavy"])[0][8])
        self.assertNotIn("multiply", self.views["units heavy"])
        self.assertRegex(self.views["instructions heavy"],
                         r"(?s)Machine code of unit \d+, loop in run  native.scm:6:3\n"
                         r".*;; native.scm:4 in heavy: \(sqrt [^;]*sqrtsd")

    def check_bytecode_and_machine_code_show_the_same_time(self):
        blocks = listings(self.views["instructions heavy"])
        [bytecode] = [text for heading, text in blocks.items() if heading.startswith("Bytecode")]
        [machine] = [text for heading, text in blocks.items() if "loop in run" in heading]
        [unit] = [row for row in UNIT.findall(self.views["units"]) if "loop in run" in row[8]]
        self.assertAlmostEqual(share(machine), float(unit[0]), delta=0.5)
        self.assertGreater(share(bytecode), self.flat["heavy"].percent - 0.1)

    def check_the_hottest_are_shown_unasked(self):
        headings = " ".join(listings(self.views["instructions"]))
        self.assertRegex(headings, r"Bytecode of multiply .* Machine code of unit \d+, loop in mul")
        self.assertNotIn("step", headings)

    def check_a_limit_drops_only_what_took_no_time(self):
        whole, short = self.views["instructions heavy"], self.views["instructions heavy #:limit 5"]
        self.assertEqual(share(short), share(whole))
        left = len(INSTRUCTION.findall(whole)) - len(INSTRUCTION.findall(short))
        self.assertIn(f"({left} more; see all with #:limit #f)", short)
