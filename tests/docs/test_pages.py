"""The manual's links lead somewhere, and it names the commands and options that Sonde has."""

import re
import subprocess
import unittest

from tests.docs.pages import PAGES, README, ROOT, anchors, links
from tests.install.help import commands, flags
from tests.support import SONDE


def repl_help(*topics):
    return subprocess.check_output(
        [SONDE, "-q"], input="".join(f",help {topic}\n" for topic in topics), text=True)


def meta_commands():
    return re.findall(r"^  ,(\S+)", repl_help(""), re.MULTILINE)


def manual():
    return "".join(page.read_text() for page in PAGES)


def is_named(name, text):
    return re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text)


class Links(unittest.TestCase):
    def test_each_leads_to_a_file_and_a_heading(self):
        for page in PAGES:
            for place, destination in links(page):
                path, _, anchor = destination.partition("#")
                target = (page.parent / path).resolve() if path else page
                with self.subTest(place, link=destination):
                    self.assertTrue("://" in path or target.exists())
                    if anchor and target in PAGES:
                        self.assertIn(anchor, anchors(target))

    def test_the_readme_lists_each_page(self):
        listed = {ROOT / destination for _, destination in links(README)}
        self.assertEqual(set(PAGES) - listed, {README})


class Help(unittest.TestCase):
    def test_the_repls_page_has_each_meta_command(self):
        page = (ROOT / "docs/repl.md").read_text()
        names = meta_commands()
        self.assertIn("trace", names)
        self.assertEqual([name for name in names if not is_named(f",{name}", page)], [])

    def test_the_manual_has_each_command_and_option(self):
        keywords = set(re.findall(r"^  (#:\S+)", repl_help(*meta_commands()), re.MULTILINE))
        self.assertIn("#:depth", keywords)
        # The manual says once how a keyword is spelt on the command line.
        spelt = {f"--{no}{keyword[2:].rstrip('?')}" for keyword in keywords for no in ("", "no-")}
        options = flags().union(*map(flags, commands())) - spelt
        names = keywords | options | {f"sonde {command}" for command in commands()}
        text = manual()
        self.assertEqual([name for name in names if not is_named(name, text)], [])
