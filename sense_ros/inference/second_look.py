"""Close-ups of the few candidates that the first pass is least sure of, which confirm, reject or outline them."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from sense_ros.inference.windows import to_pixels

SIDE = 160  # pixels, as the network sees a close-up
# Logits: the least of a candidate, the peak that is most in doubt, and the peak that is beyond doubt.
LEAST, MOST_DOUBTFUL, SURE = -3.0, 1.0, 9.0
MARGIN = 2.0  # a close-up's side, as a multiple of its candidate's
SMALLEST, LARGEST = 5, 16  # its side in the first pass's tokens
FADE = 0.15  # of its side, over which its weight falls to nothing


class Candidate(NamedTuple):
    doubt: float
    query: int
    rows: slice  # of its close-up, in logits
    columns: slice


def candidates(logits: Tensor, cell: int) -> list[Candidate]:
    """Of Q×h×w logits with `cell` of them along a token's side, the most doubtful first."""
    peaks, found = F.max_pool2d(logits, cell).cpu().numpy(), []
    for query in np.flatnonzero(peaks.max((1, 2)) > LEAST).tolist():
        count, blobs, boxes, _ = cv2.connectedComponentsWithStats((peaks[query] > LEAST).view(np.uint8))
        highest = np.full(count, LEAST, np.float32)
        np.maximum.at(highest, blobs.ravel(), peaks[query].ravel())
        for peak, (left, top, width, height, _) in zip(highest[1:].tolist(), boxes[1:].tolist(), strict=True):
            if peak < SURE and max(width, height) <= LARGEST:
                side = round(cell * np.clip(MARGIN * max(width, height), SMALLEST, LARGEST))
                rows = _span(cell * (top + height / 2), side, logits.shape[1])
                columns = _span(cell * (left + width / 2), side, logits.shape[2])
                found.append(Candidate(-abs(peak - MOST_DOUBTFUL), query, rows, columns))
    return sorted(found, key=lambda one: -one.doubt)


def look_again(
    logits: Tensor, image: Tensor, chosen: list[Candidate], weight: float, answer: Callable[[Tensor, int], Tensor]
) -> Tensor:
    """`answer` gives a query's logits for a close-up, which is cut from the H×W×3 `image` at its own resolution."""
    logits = logits.clone() if chosen else logits
    for _, query, rows, columns in chosen:
        place = tuple(map(_scaled, (rows, columns), logits.shape[1:], image.shape[:2]))
        first = logits[query, rows, columns]
        second = answer(to_pixels(image[place], (SIDE, SIDE)), query)
        second = F.interpolate(second[None, None], first.shape, mode="bilinear", antialias=True)[0, 0]
        down, across = (_fade(*axis, logits.device) for axis in zip((rows, columns), logits.shape[1:], strict=True))
        first.lerp_(second, weight * down[:, None] * across)
    return logits


def _span(middle: float, side: int, length: int) -> slice:
    start = max(0, min(round(middle - side / 2), length - side))
    return slice(start, min(start + side, length))


def _scaled(span: slice, length: int, to: int) -> slice:
    start = span.start * to // length
    return slice(start, max(start + 1, round(span.stop * to / length)))


def _fade(span: slice, length: int, device: torch.device) -> Tensor:
    """So that no seam shows. At the image's border there is none to hide."""
    side = span.stop - span.start
    rise = ((torch.arange(side, device=device) + 0.5) / (FADE * side)).clamp(max=1)
    return (rise if span.start else torch.ones_like(rise)) * (rise.flip(0) if span.stop < length else 1)
