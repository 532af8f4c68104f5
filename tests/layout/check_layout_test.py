#!/usr/bin/env python3
"""Shows that each rule of check_layout.py can fail."""

import tempfile
import unittest
from pathlib import Path

from check_layout import check

SOUND = {
    "src/task/a.h": "INTERNAL void a(void);\nINTERNAL void b(void);\n",
    "src/task/a.c": '#include "task/a.h"\nvoid a(void) {\n}\n',
    "src/task/b.c": '#include "task/a.h"\n#include <string.h>\nvoid b(void) {\n    a();\n}\n',
    "src/os/linux.c": "#include <unistd.h>\n#ifdef __linux__\n#endif\n",
}
BREACHES = [
    ("src/sched/x.c", '#include "task/a.h"', "sched may not use task (task/a.h)"),
    ("src/base/x.c", '#include "../task/a.h"', "base may not use task"),
    ("src/sched/x.c", "void x(void) {\n    b();\n}", "sched may not use task (b)"),
    ("src/extra/x.c", "", "extra is not a layer"),
    ("tools/x.c", "#include <task/a.h>", "task/a.h is private"),
    ("include/x.h", "#include <ck_pr.h>", "ck_pr.h is private"),
    ("include/x.hpp", "int x = std::min(1, 2);", "defines min as a macro"),
    ("src/task/x.c", "#include <pthread.h>", "only os may include pthread.h"),
    ("src/task/x.c", "#ifdef _WIN32\n#endif", "only os may use _WIN32"),
    ("src/task/x.c", "int x = __builtin_clz(1);", "only os may use __builtin_clz"),
    ("src/task/a.c", "void a(void) {\n    b();\n}", "task/a uses task/b (b)"),
    ("src/task/a.h", '#include "task/b.c"', "a cycle"),
]


def complaints_about(files: dict[str, str]) -> list[str]:
    with tempfile.TemporaryDirectory() as root:
        for name, text in files.items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(text, encoding="utf-8")
        return list(check(Path(root)))


class LayoutTest(unittest.TestCase):
    def test_a_sound_tree_passes(self) -> None:
        self.assertEqual(complaints_about(SOUND), [])

    def test_an_empty_tree_fails(self) -> None:
        self.assertIn("no source", complaints_about({})[0])

    def test_each_breach_is_named(self) -> None:
        for name, text, complaint in BREACHES:
            with self.subTest(complaint):
                found = complaints_about({**SOUND, name: text + "\n"})
                self.assertEqual(len(found), 1, found)
                self.assertIn(complaint, found[0])


if __name__ == "__main__":
    unittest.main()
