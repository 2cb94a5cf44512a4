"""Which device, and what arithmetic it is good at."""

import torch

from sense_ros.errors import SenseError


def pick_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise SenseError(
            f"device is {name}, but torch sees {torch.cuda.device_count()} CUDA devices; run `sense doctor`"
        )
    return device


def half_dtype(device: torch.device) -> torch.dtype:
    return torch.float16 if device.type == "cuda" else torch.bfloat16


def fastest_dtype(device: torch.device) -> torch.dtype:
    """Half precision where the hardware has it; emulated, it is slower than float32."""
    return half_dtype(device) if device.type == "cuda" or torch.cpu._is_avx512_bf16_supported() else torch.float32


def training_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where a GPU has it, as its gradients cannot overflow."""
    return torch.bfloat16 if device.type == "cuda" and torch.cuda.is_bf16_supported(False) else fastest_dtype(device)


def int8_saturates() -> bool:
    """Without VNNI, x86 sums pairs of 8-bit products in 16 bits."""
    return torch.backends.cpu.get_cpu_capability().startswith("AVX") and not torch.cpu._is_vnni_supported()


def mixed_precision(device: torch.device, dtype: torch.dtype) -> torch.autocast:
    is_half = dtype != torch.float32
    # A CUDA graph must not capture casts that are cached outside it.
    return torch.autocast(device.type, dtype if is_half else half_dtype(device), is_half, cache_enabled=False)


def full_precision(device: torch.device) -> torch.autocast:
    return torch.autocast("cuda" if device.type == "cuda" else "cpu", enabled=False)
