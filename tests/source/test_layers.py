"""Each folder of src/ uses only those before it."""

import re
import unittest

from support.workspace import ROOT


class Layers(unittest.TestCase):
    def test_includes_point_one_way(self):
        order = [
            *re.search(r"set\(layers (.*)\)", (ROOT / "src/CMakeLists.txt").read_text())[1].split(),
            "abicheck",
            "api",
            "cli",
        ]
        for path in (ROOT / "src").glob("*/*.[ch]*"):
            for folder in re.findall(r'#include "(\w+)/', path.read_text()):
                self.assertLessEqual(order.index(folder), order.index(path.parent.name), f"{path} uses {folder}/")
