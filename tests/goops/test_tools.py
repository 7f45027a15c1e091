"""Methods in recordings and in the JIT's reports."""

import unittest

from tests.support import needs_jit, new_folder, run_sonde

SHAPES = "tests/goops/files/shapes.scm"


class Tools(unittest.TestCase):
    def test_a_generics_name_selects_its_methods_in_a_recording(self):
        recording = str(new_folder(self) / "shapes.sonde")
        typed = f",record (total 2)\n,save {recording}\n"
        run_sonde("-l", SHAPES, input=typed).check_returncode()
        report = run_sonde("report", recording, "--only", "area", merged=True).stdout
        self.assertIn("area<ring>", report)
        self.assertIn("area<circle>", report)
        self.assertNotIn("initialize<ring>", report)

    @needs_jit
    def test_the_jit_explains_each_method_of_a_generic(self):
        report = run_sonde("-l", SHAPES, input="(total 50000)\n,jit area\n").stdout
        self.assertRegex(report, r"(?s)area<circle>  \S*:5:1\n.*\narea<ring>  \S*:6:1\n")

    @needs_jit
    def test_a_hot_loop_inlines_methods_slots_and_make(self):
        typed = "(total 50000)\n,jit total\n"
        report = run_sonde("-l", SHAPES, input=typed).stdout
        unit = report[report.rindex("Contour:"):report.rindex("Machine code:")]
        for method in ["area<ring>", "area<circle>", "initialize<ring>"]:
            self.assertIn(method, unit)
        self.assertEqual(unit.count("allocate record"), 2)
        self.assertLessEqual(unit.count(" call "), 1)  # Of area<ring>, should a hole be a ring.
