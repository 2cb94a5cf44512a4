"""What our own programs set for their whole process. The library never does."""

import gc
import os


def spare_full_collections() -> None:
    """Each walks the million objects of torch and open_clip, and together they are a fifth of a start."""
    young, middle, _ = gc.get_threshold()
    gc.set_threshold(young, middle, 1000)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0))
