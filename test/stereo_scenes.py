"""Seeded stereo pairs with known truth: real textures pasted at known disparities, with noise and covers."""

import functools
from dataclasses import dataclass

import cv2
import numpy as np
from skimage import data


@dataclass
class Scene:
    left: np.ndarray
    right: np.ndarray
    truth: np.ndarray  # disparity
    subject: np.ndarray  # the pixels that make it hard


@functools.cache
def photo(name):
    image = getattr(data, name)()
    return cv2.cvtColor(image, cv2.COLOR_GRAY2RGB) if image.ndim == 2 else image


class Stage:
    """Layers are painted from far to near, on a canvas that is twice as wide as the left view."""

    def __init__(self, seed, size):
        self.random, (self.width, self.height) = np.random.default_rng(seed), size
        self.rows, self.columns = np.indices((self.height, 2 * self.width), np.float32)
        self.views = np.zeros((2, self.height, self.width, 3), np.float32)
        self.truth, self.subject = np.zeros(self.views.shape[1:3], np.float32), np.zeros(self.views.shape[1:3], bool)
        self.far = self.share(0.012, 0.025)
        self.paste(self.texture("astronaut", "coffee", "chelsea", "grass"), self.rows >= 0, self.far)
        below = self.rows - 0.62 * self.height
        self.paste(self.texture("gravel", "grass"), below > 0, self.far + below * self.share(0.03, 0.05) / below.max())

    def share(self, low, high):
        return self.width * self.random.uniform(low, high)

    def texture(self, *names, zoom=(1, 2)):
        image = photo(self.random.choice(names))
        scale, (top, left) = 1 / self.random.uniform(*zoom), self.random.uniform(0, 200, 2)
        # Sheared, or its mirrored copies would repeat along a row.
        across, down = scale * self.columns + left, scale * (self.rows + 0.17 * self.columns) + top
        return cv2.remap(image, np.float32(across), np.float32(down), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)

    def plain(self, low=20, high=235):
        return np.full((*self.rows.shape, 3), self.random.uniform(low, high) + self.random.uniform(-15, 15, 3))

    def block(self, left, width, top=0.0, bottom=1.0):
        inside = (self.columns >= left) & (self.columns < left + width)
        return inside & (self.rows >= top * self.height) & (self.rows < bottom * self.height)

    def paste(self, texture, mask, disparity, is_subject=False):
        disparity = np.broadcast_to(np.float32(disparity), mask.shape)[:, : self.width]
        layer = np.dstack([texture, mask]).astype(np.float32)
        across, down = self.columns[:, : self.width], self.rows[:, : self.width]
        for view, shift in zip(self.views, (0, disparity), strict=True):
            seen = cv2.remap(layer, across + shift, down, cv2.INTER_LINEAR)
            view += seen[..., 3:] * (seen[..., :3] - view)
        own = mask[:, : self.width]
        self.truth[own], self.subject[own] = disparity[own], is_subject

    def shot(self):
        self.views[1] *= self.random.uniform(0.88, 1.12)
        noise = self.random.uniform(1, 4) * self.random.standard_normal(self.views.shape, np.float32)
        blurred = np.stack([cv2.GaussianBlur(view, (0, 0), 0.6) for view in self.views])
        return Scene(*(blurred + noise).round().clip(0, 255).astype(np.uint8), self.truth, self.subject)


def street(stage):
    for disparity in sorted(stage.share(0.08, 0.14) for _ in range(2)):
        mask = stage.block(stage.share(0.2, 0.85), stage.share(0.05, 0.15), stage.random.uniform(0.2, 0.5), 0.9)
        stage.paste(stage.texture("astronaut", "chelsea", "coffee"), mask, disparity, True)


def near(stage, shares=(0.18, 0.48)):
    disparity = stage.share(*shares)
    mask = stage.block(
        stage.random.uniform(min(disparity, 0.6 * stage.width), 0.7 * stage.width), stage.share(0.15, 0.3), 0.1
    )
    stage.paste(stage.texture("astronaut", "chelsea", "coffee", zoom=(1.5, 3)), mask, disparity, True)


def too_near(stage):
    near(stage, (0.56, 0.85))


def blank(stage):
    shading = 1 + stage.random.uniform(-0.2, 0.2) * stage.columns[..., None] / stage.width
    mask = stage.block(stage.share(-0.2, 0.3), stage.share(0.5, 1.5), *stage.random.uniform((-0.3, 0.7), (0.3, 1.3)))
    stage.paste(stage.plain(20, 170) * shading, mask, stage.share(0.08, 0.12), True)


def repeating(stage):
    period, kind = (
        np.exp(stage.random.uniform(np.log(7), np.log(70))),
        stage.random.choice(["stripes", "tiles", "fence"]),
    )
    waves = [np.clip(0.5 + 2 * np.sin(2 * np.pi * along / period), 0, 1) for along in (stage.columns, stage.rows)]
    mask = stage.block(stage.share(-0.2, 0.3), stage.share(0.5, 1.5), *stage.random.uniform((-0.3, 0.7), (0.3, 1.3)))
    light = waves[0] * waves[1] if kind == "tiles" else waves[0] if kind == "stripes" else np.ones_like(waves[0])
    texture = stage.plain(20, 70) + light[..., None] * stage.plain(60, 160)
    stage.paste(texture, mask & (waves[0] > 0.7) if kind == "fence" else mask, stage.share(0.08, 0.12), True)


def posts(stage):
    for place in (0.3, 0.55, 0.8):
        mask = stage.block(stage.share(place - 0.08, place + 0.08), stage.share(0.004, 0.016), 0.15, 0.9)
        texture = stage.plain() if stage.random.random() < 0.6 else stage.texture("gravel", "brick")
        stage.paste(texture, mask, stage.share(0.075, 0.1), True)


def covered(stage, share=1.0):
    street(stage)
    edge = stage.columns[0, : stage.width] / stage.width
    cover = np.clip((share - (edge if stage.random.random() < 0.5 else 1 - edge)) * 30 + 0.5 + (share == 1), 0, 1)
    stage.views[1] += cover[:, None] * (stage.plain(5, 120)[:, : stage.width] - stage.views[1])
    seen_at = (stage.columns[:, : stage.width] - stage.truth).clip(0).astype(int)
    stage.subject = cover[seen_at] == 1


def half_covered(stage):
    covered(stage, 0.5)


KINDS = {kind.__name__: kind for kind in (street, near, too_near, blank, repeating, posts, covered, half_covered)}
SIZES = ((1242, 375), (640, 480))


@functools.lru_cache(maxsize=32)
def scene(kind, seed):
    stage = Stage([seed, list(KINDS).index(kind)], SIZES[seed % len(SIZES)])
    KINDS[kind](stage)
    return stage.shot()
