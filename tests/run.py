"""Runs test files: run.py FILE... [-k PATTERN]. ABICHECK_BUILD names the build folder."""

import sys
import unittest
from pathlib import Path

arguments = sys.argv[1:]
loader = unittest.TestLoader()
if "-k" in arguments:
    loader.testNamePatterns = [f"*{arguments[-1]}*"]
    arguments = arguments[:-2]
suite = unittest.TestSuite()
for file in map(Path, arguments):
    sys.path.insert(0, str(file.parent))
    suite.addTests(loader.loadTestsFromName(file.stem))
result = unittest.TextTestRunner().run(suite)
for test, reason in result.skipped:
    print(f"skipped {test}: {reason}")
if not result.wasSuccessful():
    sys.exit(1)
sys.exit(77 if len(result.skipped) >= result.testsRun else 0)
