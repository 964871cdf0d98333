"""`machine`, fleets, and the live target, with a stand-in driver."""

import json

from support.device_code import fatbin
from support.workspace import Workspace

DRIVER = """
#include <stdio.h>
#include <string.h>
__attribute__((constructor)) static void ran(void) { fclose(fopen("ran", "w")); }
int cuInit(int flags) { return INIT; }
int cuDriverGetVersion(int *version) { *version = 12020; return INIT == 34 ? 34 : 0; }
int cuDeviceGetCount(int *count) { *count = INIT ? 0 : 1; return 0; }
int cuDeviceGet(int *device, int ordinal) { *device = ordinal; return ordinal != 0; }
int cuDeviceGetName(char *name, int size, int device) { strcpy(name, "From the driver"); return 0; }
int cuDeviceGetAttribute(int *value, int which, int device) { *value = which == 75 ? 8 : 0; return 0; }
"""
NVML = """
#include <string.h>
int nvmlInit_v2(void) { return RESULT; }
int nvmlSystemGetDriverVersion(char *text, unsigned size) { strcpy(text, "535.104.05"); return 0; }
int nvmlDeviceGetCount_v2(unsigned *count) { *count = 2; return 0; }
int nvmlDeviceGetHandleByIndex_v2(unsigned index, long *device) { *device = index; return 0; }
int nvmlDeviceGetName(long device, char *name, unsigned size) { strcpy(name, device ? "NVIDIA H100" : "Tesla T4"); return 0; }
int nvmlDeviceGetCudaComputeCapability(long device, int *major, int *minor) { *major = device ? 9 : 7; *minor = device ? 0 : 5; return 0; }
"""


class Live(Workspace):
    def install(self, init=0, nvml=0):
        self.library("driver/libcuda.so.1", DRIVER, f"-DINIT={init}")
        self.library("driver/libnvidia-ml.so.1", NVML, f"-DRESULT={nvml}")
        self.environment["LD_LIBRARY_PATH"] = str(self.folder / "driver")
        self.environment.pop("CUDA_VISIBLE_DEVICES", None)
        self.write("k.fatbin", fatbin("sm_90", toolkit=122))

    def test_every_gpu_is_checked(self):
        self.install()
        profile = self.report("machine")
        self.assertEqual(
            ([gpu["target"] for gpu in profile["gpus"]], profile["driver"], profile["cuda"]),
            (["sm_75", "sm_90"], "535.104.05", "12.2"),
        )
        self.assertEqual(profile["libcuda"], str(self.folder / "driver/libcuda.so.1"))
        self.assertEqual(profile["glibc"], self.sh("getconf GNU_LIBC_VERSION").split()[1])
        self.assert_finds("k.fatbin", "no-kernel-image", "Tesla T4")

    def test_visible_devices(self):
        self.install()
        self.assert_clean("preflight k.fatbin", CUDA_VISIBLE_DEVICES="1", CUDA_DEVICE_ORDER="PCI_BUS_ID")
        self.assert_finds("preflight k.fatbin", "no-kernel-image", "From the driver", CUDA_VISIBLE_DEVICES="GPU-1234")

    def test_each_lack_has_its_own_message(self):
        self.install(init=34, nvml=9)
        self.assert_refuses("preflight k.fatbin", "stub")
        self.install(init=100)
        self.assert_refuses("preflight k.fatbin", "CUDA_VISIBLE_DEVICES='' hides", CUDA_VISIBLE_DEVICES="")
        self.install(init=100, nvml=9)
        self.assert_refuses("preflight k.fatbin", "sees no device")
        self.write("driver/libcuda.so.1", "")
        self.assert_refuses("preflight k.fatbin", "no NVIDIA driver")

    def test_a_checked_driver_is_never_run(self):
        self.install()
        self.run_abicheck("driver")
        self.assertFalse((self.folder / "ran").exists())
        self.run_abicheck("k.fatbin")
        self.assertTrue((self.folder / "ran").exists())


class Fleet(Workspace):
    def test_reports_per_kind_of_machine(self):
        self.write("k.fatbin", fatbin("sm_80"))
        for name, gpu in (("a1", "A100"), ("a2", "A100"), ("h", "H100")):
            self.write(
                f"fleet/{name}.json",
                json.dumps({"schema": 1, "gpus": [{"name": gpu}] * 8, "driver": "580.65.06"}).encode("utf-16"),
            )
        text = self.run_abicheck("k.fatbin --machine fleet").stdout
        self.assertIn("[a1.json and a2.json]: no errors or warnings", text)
        self.assertIn("[h.json]: 1 error", text)

    def test_a_profile_s_architecture(self):
        self.library("libk.so")
        self.write("arm.json", json.dumps({"schema": 1, "gpus": [], "host": "aarch64-linux"}))
        self.assert_finds(". --machine arm.json", "arch-conflict", "aarch64")

    def test_bad_profiles(self):
        self.write("k.fatbin", fatbin("sm_80"))
        for text, words in (
            ("{", "not valid JSON"),
            ("{}", "schema"),
            ('{"schema": 2}', "upgrade"),
            ('{"schema": 1}', "gpus"),
            ('{"schema": 1, "gpus": [], "driver": "new"}', "driver"),
        ):
            self.write("bad.json", text)
            self.assert_refuses("k.fatbin --machine bad.json", "bad.json", words)
