"""Fuzzes one target, for `make fuzz`: python3 -m tests.fuzz BUILD TARGET SECONDS."""

import subprocess
import sys
from pathlib import Path

from tests.fuzz.seeds import CORPUS, write_seeds

LONGEST_TEXT = 1500
LONGEST_RECORDING = 16000
HANG_SECONDS = 25


def main(build: Path, target: str, seconds: int) -> int:
    folder = build / "runs" / target
    write_seeds(target, build / "sonde", folder / "seeds")
    (folder / "corpus").mkdir(exist_ok=True)
    command = [
        str(build / "tests/fuzz/fuzzer"), f"--target={target}", f"-max_total_time={seconds}",
        f"-max_len={LONGEST_RECORDING if target == 'recording' else LONGEST_TEXT}",
        f"-timeout={HANG_SECONDS}", f"-artifact_prefix={folder}/",
        "-detect_leaks=0",  # A living VM would look like a leak. They are still sought at the end.
        str(folder / "corpus"), str(folder / "seeds"), str(CORPUS / target),
    ]
    with open(folder / "log", "w") as log:
        status = subprocess.run(command, stderr=log).returncode
    lines = (folder / "log").read_text(errors="replace").splitlines()
    progress = [index for index, line in enumerate(lines) if " cov: " in line] or [0]
    print(f"{target}:", *lines[progress[-1]:None if status else progress[-1] + 1], sep="\n  ")
    return status


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2], int(sys.argv[3])))
