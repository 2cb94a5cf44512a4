"""What cheap and badly set cameras do to a picture."""

import cv2
import numpy as np

from sense_ros.arrays import Rgb, Shape

GREY_SHARE = 0.3


def spoiled(image: Rgb, random: np.random.Generator) -> tuple[Rgb, bool]:
    """And whether it has lost its colours."""
    if is_grey := random.random() < GREY_SHARE:
        image = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    if random.random() < 0.2:
        image = cv2.GaussianBlur(image, (0, 0), random.uniform(0.5, 1.5))
    gamma, gain = np.exp(random.uniform(-0.4, 0.4)), np.exp(random.uniform(-0.4, 0.35))
    tint = 1 if is_grey else random.uniform(0.93, 1.07, 3)
    curve = 255 * gain * tint * np.tile(np.linspace(0, 1, 256)[:, None, None] ** gamma, 3) + random.uniform(-8, 15)
    image = cv2.LUT(image, curve.clip(0, 255).astype(np.uint8))
    return _noisy(image, random.uniform(2, 12), is_grey, random) if random.random() < 0.25 else image, is_grey


def blank(shape: Shape, random: np.random.Generator) -> Rgb:
    """A frame that shows nothing: a covered or blinded lens, or the sensor's noise."""
    level = random.choice([0, 255, *random.uniform(0, 255, 2)]) + random.normal(0, random.choice([0, 10, 60]), 3)
    image = np.full((*shape, 3), level.clip(0, 255), np.uint8)
    grain = random.uniform(0.5, 2.5)
    small = cv2.resize(image, None, fx=1 / grain, fy=1 / grain)
    return cv2.resize(_noisy(small, random.choice([0, 3, 10, 30, 80]), random.random() < 0.4, random), shape[::-1])


def _noisy(image: Rgb, deviation: float, is_grey: bool, random: np.random.Generator) -> Rgb:
    noise = random.standard_normal((*image.shape[:2], 1 if is_grey else 3), np.float32)
    return (image + np.float32(deviation) * noise).clip(0, 255).astype(np.uint8)
