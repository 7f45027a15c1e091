"""protoc reads every record with recording.proto alone, and finds what Sonde's report says."""

import re
import subprocess
import unittest

from tests.recording.common import PROFILE, InFolder
from tools.recording import PROTO, message, records

WRAPPER = 'syntax="proto3"; import "recording.proto"; message All {repeated sonde.Record r = 1;}'


class Protoc(InFolder):
    def test_protoc_agrees(self):
        self.sonde("profile", "--hz=10000", "-o", "run.sonde", "small.scm")
        self.write("all.proto", WRAPPER.encode())
        for path in [self.folder / "run.sonde", PROFILE]:
            data = message((1, message([record])) for record in records(path.read_bytes()))
            text = subprocess.check_output(
                ["protoc", "--decode=All", "-I.", f"-I{PROTO.parent}", "all.proto"], input=data,
                cwd=self.folder).decode()
            self.assertNotRegex(text, r"(?m)^ *\d+[: ]", "a field is not in the .proto file")
            ticks = sum(int(count) for samples in re.findall(r"(?s)\n  samples \{.*?\n  \}", text)
                        for count in re.findall(r"\n    count: (\d+)", samples))
            self.assertIn(f"Sample count: {ticks}\n", self.sonde("report", path).stdout)


if __name__ == "__main__":
    unittest.main()
