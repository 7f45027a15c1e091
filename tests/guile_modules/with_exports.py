"""Sonde has the names that Guile has, but for those that the manual lists."""

import unittest

from tests.support import SONDE
from tools.guile_gaps import GUILE, ROOT, builtin_libraries, exports, missing_exports


class WithExports(unittest.TestCase):
    def test_the_core_and_the_builtin_libraries_are_whole(self):
        modules = ["(guile)", *builtin_libraries()]
        self.assertIn(("(ice-9 match)", "match-let"), exports(GUILE, modules))
        page = (ROOT / "docs/guile-gaps.md").read_text(encoding="utf-8")
        unlisted = [pair for pair in missing_exports(SONDE, modules) if f"`{pair[1]}`" not in page]
        self.assertEqual(unlisted, [])
