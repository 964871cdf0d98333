"""`preflight` against what a real H100 with driver 580 did."""

import json
from concurrent.futures import ThreadPoolExecutor

from support.workspace import MODULES, Workspace

VERDICTS = json.loads((MODULES.parent / "verdicts.json").read_text())


class RecordedVerdicts(Workspace):
    def preflight(self, name, more="", **variables):
        return self.report(f"preflight {MODULES / name} --gpu sm_90 --driver 580.178.04 {more}", **variables)

    def test_result_and_image(self):
        runs = [(name, seen, {}) for name, seen in VERDICTS.items()]
        runs += [
            (name, seen[key], dict([key.removeprefix("with ").split("=")]))
            for name, seen in VERDICTS.items()
            for key in seen
            if key.startswith("with ")
        ]
        with ThreadPoolExecutor(2) as pool:
            reports = pool.map(lambda run: self.preflight(run[0], **run[2]), runs)
        for (name, seen, variables), said in zip(runs, reports, strict=True):
            with self.subTest(name, **variables):
                self.assertEqual(said["load"], seen["load"])
                self.assertEqual(said["status"], int(seen["load"] != "CUDA_SUCCESS" or "get_function" in seen))
                if "images" in VERDICTS[name] and "image_run" in seen:
                    self.assertEqual(said["image"], seen["image_run"])
                self.assertTrue(all(finding["fixes"] for finding in said["findings"]))

    def test_parameters(self):
        for name, seen in VERDICTS.items():
            for kernel, layout in seen.get("parameters", {}).items():
                said = self.preflight(name, f"--kernel {kernel}")["parameters"]
                self.assertEqual([[each["offset"], each["size"]] for each in said], layout, f"{name} {kernel}")

    def test_check_agrees_with_the_driver(self):
        """`check` differs only where a file may be an input to a link, or is no module at all."""
        for name, seen in VERDICTS.items():
            if not any(word in name for word in ("unresolved", "lto", "host-object", "optix", "empty", "cuda-source")):
                status = self.run_abicheck(f"{MODULES / name} --gpu H100 --driver 580").returncode
                self.assertEqual(status, int(seen["load"] != "CUDA_SUCCESS"), name)
