"""OpenCV's semi-global matcher."""

import cv2
import numpy as np
import torch
from torch import Tensor

from sense_ros.stereo.matchers.base import Matcher

BLOCK = 3
SUBPIXELS = 16


class Sgbm(Matcher):
    def __call__(self, left: Tensor, right: Tensor, reach: int) -> Tensor:
        count = -(-reach // 16) * 16
        matcher = cv2.StereoSGBM.create(
            numDisparities=count,
            blockSize=BLOCK,
            P1=16 * BLOCK**2,
            P2=48 * BLOCK**2,
            disp12MaxDiff=1,
            preFilterCap=31,
            uniquenessRatio=5,
            speckleWindowSize=100,
            speckleRange=1,
            mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY,
        )
        views = [cv2.cvtColor(view.cpu().numpy(), cv2.COLOR_RGB2GRAY) for view in (left, right)]
        # SGBM compares brightness too, and two cameras that set their own exposure differ in it.
        views[1] = cv2.convertScaleAbs(views[1], alpha=(cv2.mean(views[0])[0] + 1) / (cv2.mean(views[1])[0] + 1))
        # SGBM leaves its first `count` columns empty, so it is given that many more.
        padded = [cv2.copyMakeBorder(view, 0, 0, count, 0, cv2.BORDER_REPLICATE) for view in views]
        disparity = matcher.compute(padded[0], padded[1])[:, count:] / np.float32(SUBPIXELS)
        disparity[(disparity < 0) | (disparity > reach - 1)] = np.nan
        return torch.from_numpy(disparity).to(self.device)
