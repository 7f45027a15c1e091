"""Sonde does what the manual's examples show. There is a test for each page that has any."""

import re
import tempfile
import unittest

from tests.docs.pages import PAGES, blocks
from tests.docs.reader import Reader


def examples(page):
    return [block for block in blocks(page) if not re.fullmatch(r"skip: \S.*", block.note)]


def page_test(page):
    def test(self):
        reader = Reader(self.enterContext(tempfile.TemporaryDirectory()))
        self.addCleanup(reader.close)
        for block in examples(page):
            with self.subTest(block.place):
                reader.follow(block)
    return test


class Examples(unittest.TestCase):
    pass


for page in filter(examples, PAGES):
    setattr(Examples, f"test_{page.stem.lower()}", page_test(page))
