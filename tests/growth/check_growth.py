#!/usr/bin/env python3
"""check_growth.py VALGRIND PROGRAM: an operation must not cost more beside 10 N unrelated things.

The program has Callgrind write one count for each scenario and size. A heap or a tree may take a
few more steps at ten times the size, so the bound is not 1. One scenario walks a list on purpose,
to show that the check can fail.
"""

import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

MOST_GROWTH = 1.5
CONTROL = "a_walk_that_must_fail"


def count_instructions(valgrind: str, program: str) -> dict[str, dict[int, int]]:
    counts: dict[str, dict[int, int]] = defaultdict(dict)
    with tempfile.TemporaryDirectory() as folder:
        options = ["-q", "--tool=callgrind", "--collect-atstart=no", "--fair-sched=yes"]
        subprocess.run([valgrind, *options, f"--callgrind-out-file={folder}/out", program], check=True)
        for dump in Path(folder).iterdir():
            text = dump.read_text(encoding="utf-8")
            label = re.search(r"Client Request: (\w+) (\d+)", text)
            total = re.search(r"^totals: (\d+)", text, re.M)
            if label and total:
                counts[label[1]][int(label[2])] = int(total[1])
    return counts


def main() -> int:
    counts = count_instructions(sys.argv[1], sys.argv[2])
    failed = CONTROL not in counts
    for name, by_size in sorted(counts.items()):
        small, large = (by_size[size] for size in sorted(by_size))
        is_wrong = (large > MOST_GROWTH * small) != (name == CONTROL)
        print(f"{'FAILED' if is_wrong else 'ok':6} {name:44} {small:9} {large:9} {large / small:6.2f}")
        failed |= is_wrong
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
