#!/usr/bin/env python3
"""Calls libabicheck through ctypes: preflight.py MODULE GPU [DRIVER]."""

import ctypes
import os
import sys
from pathlib import Path
from typing import NamedTuple


class Target(ctypes.Structure):
    _fields_ = (("gpu", ctypes.c_char_p), ("driver", ctypes.c_char_p), ("host", ctypes.c_char_p))


class Report(ctypes.Structure):
    _fields_ = (
        ("load", ctypes.c_int),
        ("image", ctypes.c_int),
        ("load_name", ctypes.c_char_p),
        ("text", ctypes.c_char_p),
        ("json", ctypes.c_char_p),
        ("storage", ctypes.c_void_p),
    )


class Verdict(NamedTuple):
    status: int
    load: int
    image: int
    text: str


library = ctypes.CDLL(os.environ.get("ABICHECK_LIBRARY", "libabicheck.so.0"))
library.abicheck_preflight.argtypes = (ctypes.c_char_p, ctypes.c_size_t, ctypes.POINTER(Target), ctypes.POINTER(Report))
library.abicheck_report_free.argtypes = (ctypes.POINTER(Report),)


def preflight(image: bytes, gpu: str | None = None, driver: str | None = None) -> Verdict:
    """With no GPU, for the device of this thread's current context."""
    target = Target(gpu.encode() if gpu else None, driver.encode() if driver else None)
    report = Report()
    status = library.abicheck_preflight(image, len(image), target, report)
    verdict = Verdict(status, report.load, report.image, report.text.decode())
    library.abicheck_report_free(report)
    return verdict


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    result = preflight(Path(sys.argv[1]).read_bytes(), *sys.argv[2:])
    print(result.text or f"loads, as image {result.image}")
    sys.exit(result.status)
