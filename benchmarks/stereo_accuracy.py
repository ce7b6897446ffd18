"""Counts the pixels that OpenCV's SGBM gets wrong by over 2 on the Middlebury pair, holes included.

The stereo tests hold any3d to the best of these figures.

pip install opencv-python-headless
python benchmarks/stereo_accuracy.py ../shared/data/cloud/stereo
"""

import itertools
import sys
from pathlib import Path

import cv2
import numpy as np

MODES = {
    "SGBM": cv2.STEREO_SGBM_MODE_SGBM,
    "HH": cv2.STEREO_SGBM_MODE_HH,
    "3WAY": cv2.STEREO_SGBM_MODE_SGBM_3WAY,
}

folder = Path(sys.argv[1])
truth = np.load(folder / "motorcycle_disp.npz")["arr_0"]
known = np.isfinite(truth)
left, right = (cv2.imread(str(folder / f"motorcycle_{side}.png")) for side in ("left", "right"))

for count, mode, window in itertools.product((64, 128), MODES, (3, 5)):
    samples = 3 * window**2
    matcher = cv2.StereoSGBM.create(0, count, window, 8 * samples, 32 * samples, 1, 63, 5, mode=MODES[mode])
    found = matcher.compute(left, right) / 16
    wrong = (found < 0) | (np.abs(found - truth) > 2)
    # OpenCV matches nothing in the first `count` columns.
    beyond = wrong[:, count:][known[:, count:]]
    shares = f"{wrong[known].mean():.2%}, and {beyond.mean():.2%} past the margin"
    print(f"{count} disparities, {mode}, window {window}: {shares}")
