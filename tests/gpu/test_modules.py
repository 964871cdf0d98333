"""abicheck's predictions against cuModuleLoadData: the result, and the image that runs."""

import json
import os
import sys
from pathlib import Path

from support.driver import needs_gpu
from support.workspace import BUILD, ROOT, Workspace, needs_nvcc

SEED = int(os.environ.get("ABICHECK_SEED", "1"))


@needs_gpu
@needs_nvcc
class RandomModules(Workspace):
    hides_gpus = False

    def compare(self, seed, count, **variables):
        command = [sys.executable, "-B", str(Path(__file__).with_name("random_modules.py")), str(seed), str(count)]
        paths = {"PYTHONPATH": f"{ROOT}/tests:{ROOT}/examples", "ABICHECK_LIBRARY": str(BUILD / "libabicheck.so")}
        outcome = json.loads(self.sh(command, CUDA_CACHE_DISABLE="1", **paths, **variables))
        print(f"{count} modules {variables or ''}: CUresult counts {outcome['results']}")
        self.assertFalse(outcome["disagreements"], "\n" + "\n".join(outcome["disagreements"]))
        self.assertGreater(len(outcome["results"]), 3)

    def test_default(self):
        self.compare(SEED, 4000)

    def test_forced_jit(self):
        self.compare(SEED + 1, 500, CUDA_FORCE_PTX_JIT="1")

    def test_disabled_jit(self):
        self.compare(SEED + 2, 500, CUDA_DISABLE_PTX_JIT="1")
