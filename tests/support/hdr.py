"""pu21, delta_e_itp and wpsnr of one frame, in float64."""

import numpy as np
from support.clips import CHROMA_SHIFT
from support.colour import LUMINANCE, signal_of

TO_CONES = np.array([[1688, 2146, 262], [683, 2951, 462], [99, 309, 3688]]) / 4096
TO_ITP = np.array([[4096, 4096, 0], [6610, -13613, 7003], [35866, -34780, -1086]]) / 8192


def itp_of(light):
    return signal_of(light @ TO_CONES.T, "smpte2084") @ TO_ITP.T


def pu_of(light):
    t = np.clip(light @ LUMINANCE, 0.005, 10000) ** 0.9062562627
    ratio = (0.353487901 + 0.3734658629 * t) / (1 + 8.277049286e-05 * t)
    return np.maximum(596.3148142 * (ratio**0.09150303166 - 0.9099517204), 0)


def blurred(plane):
    taps = np.exp(-(np.arange(-5, 6) ** 2) / 4.5)
    for axis in (0, 1):
        plane = np.lib.stride_tricks.sliding_window_view(plane, 11, axis) @ taps / taps.sum()
    return plane


def light_scores(reference, distorted):
    x, y = pu_of(reference), pu_of(distorted)
    mx, my = blurred(x), blurred(y)
    means = (2 * mx * my + 2.56**2) / (mx**2 + my**2 + 2.56**2)
    variances = blurred(x * x + y * y) - mx**2 - my**2
    structure = (2 * (blurred(x * y) - mx * my) + 7.68**2) / (variances + 7.68**2)
    return {
        "pu21_psnr": 10 * np.log10(256**2 / max(np.mean((x - y) ** 2), 1e-10)),
        "pu21_ssim": np.mean(means * structure),
        "delta_e_itp": 720 * np.linalg.norm(itp_of(reference) - itp_of(distorted), axis=-1).mean(),
    }


def wpsnr_scores(reference, distorted, depth, chroma):
    weights = 2 ** (np.clip(0.015 * (reference[0] << 2 >> depth - 8) - 7.5, -3, 6) / 3)
    scores = {}
    for p, name in enumerate(("wpsnr_y", "wpsnr_cb", "wpsnr_cr")):
        across, down = CHROMA_SHIFT[chroma] if p else (0, 0)
        area = np.s_[: len(weights) >> down, : weights.shape[1] >> across]
        own = weights[:: 1 << down, :: 1 << across][area]
        error = np.mean(own * (reference[p] - distorted[p])[area] ** 2)
        scores[name] = 10 * np.log10((255 << depth - 8) ** 2 / error)
    return scores
