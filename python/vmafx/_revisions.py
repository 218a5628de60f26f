"""Which stored results a later correction may have touched.

A result carries the revision that computed it. A correction that moves scores or warnings adds a
revision, with a rule that tells from an older result whether it may be affected.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._result import Result

MOST_SHRINKING = 10  # beyond some such ratio, the first release scaled in two steps

# Pictures that are unrelated, or far out of step, fall below these.
LEAST_OF_A_MODEL = 20
LEAST_OF_A_FEATURE = {"integer_vif_scale3": 0.5, "psnr_y": 20, "float_ssim": 0.7}


def _plainly_in_step(result: Result) -> bool:
    least = (
        (series, LEAST_OF_A_MODEL if series.kind == "model" else LEAST_OF_A_FEATURE.get(name))
        for name, series in result._series.items()
    )
    verdicts = [min(series.values) >= bound for series, bound in least if bound]
    return bool(verdicts) and all(verdicts)


def _decoding_and_pairing(result: Result) -> bool:
    """Any picture that was decoded or greatly shrunk may have moved, and any pairing that was not
    seen to be right."""
    facts = result.receipt["provenance"]
    distorted = facts["distorted"]
    reference = facts.get("reference", distorted)
    shrunk = any(distorted[side] > MOST_SHRINKING * reference[side] for side in ("width", "height"))
    if shrunk or "codec" in reference or "codec" in distorted:
        return True
    mode: str = facts["alignment"]["mode"]
    if mode != "check":
        return mode == "auto"
    subsampled = result._frames[-1] - result._frames[0] >= len(result)
    unchecked = subsampled and not any("motion" in name for name in result)
    misaligned = any(warning["code"] == "misaligned" for warning in result.warnings)
    return unchecked or misaligned or not _plainly_in_step(result)


# Rule N is that of revision N + 1. Results that state no revision have 0.
RULES: list[Callable[[Result], bool]] = [_decoding_and_pairing]
REVISION = len(RULES)


def may_be_corrected(result: Result) -> bool:
    return not len(result) or any(rule(result) for rule in RULES[result._revision :])
