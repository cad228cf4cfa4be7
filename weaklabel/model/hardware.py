"""Which device and which precision to compute with."""

import os
from functools import cache

import torch

from weaklabel.errors import UserError

PRECISIONS = {"float32": torch.float32, "bfloat16": torch.bfloat16}


def choose_device(name: str | None = None) -> torch.device:
    """The named device, or a GPU if there is one."""
    if name is None or name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu")
    try:
        torch.zeros(1, device=name.lower()).cpu()
    except (RuntimeError, AssertionError, ImportError):
        raise UserError(f"the device {name!r} is not available. Use --device cpu, or cuda with a GPU.") from None
    return torch.device(name.lower())


def choose_precision(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it, because elsewhere it is emulated and far slower than float32."""
    if name := os.environ.get("WEAKLABEL_PRECISION"):
        if name not in PRECISIONS:
            raise UserError(f"WEAKLABEL_PRECISION is {name!r}. Set it to {' or '.join(PRECISIONS)}, or unset it.")
        return PRECISIONS[name]
    return torch.bfloat16 if _has_bfloat16(device.type) else torch.float32


def predicts_in_int8(device: torch.device) -> bool:
    """Whether a frozen BERT is run in 8-bit integers: on x86 processors with AVX2, unless a precision is named.

    The operators for that are private to torch, so a release may lack them.
    """
    able = device.type == "cpu" and torch.backends.mkldnn.is_available() and torch.cpu.get_capabilities().get("avx2")
    able = able and all(hasattr(torch.ops.onednn, name) for name in ("qlinear_prepack", "qlinear_pointwise"))
    return bool(able) and not os.environ.get("WEAKLABEL_PRECISION")


def wants_exact() -> bool:
    """Whether the user asked for float32, and with it for predictions that depend on their own document alone."""
    return os.environ.get("WEAKLABEL_PRECISION") == "float32"


@cache
def _has_bfloat16(device_type: str) -> bool:
    if device_type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    features = torch.cpu.get_capabilities()
    in_use = device_type == "cpu" and torch.backends.cpu.get_cpu_capability() != "AVX2"  # ATEN_CPU_CAPABILITY sets it.
    return in_use and bool(features.get("avx512_bf16") or features.get("amx_bf16"))
