import numpy as np
import pytest
import vmafx

pytestmark = pytest.mark.full

RATES = np.array([400, 900, 2100, 5000])
SCORES = [61.0, 78.5, 90.2, 96.1]


@pytest.mark.parametrize("method", ["pchip", "cubic"])
def test_against_the_bjontegaard_package(method):
    import bjontegaard

    random = np.random.default_rng(1)
    for points in (4, 4, 5, 7):
        ladders = []
        for _ in range(2):
            ladders += [np.cumprod(random.uniform(1.5, 2.5, points)) * 200]
            ladders += [np.cumsum(random.uniform(4, 7, points)) + 50]
        expected = bjontegaard.bd_rate(*ladders, method=method, min_overlap=0)
        falling = [values[::-1] for values in ladders]
        assert vmafx.bd_rate(*falling, method=method) == pytest.approx(expected, rel=1e-8)
    assert vmafx.bd_rate(RATES, SCORES, RATES * 0.7, SCORES, method=method) == pytest.approx(-30)


@pytest.mark.parametrize(
    ("rates", "scores", "message"),
    [
        (RATES, [61, 90, 78, 96], "from 90 at 900 to 78 at 2100"),
        (RATES, [1, 2, 3, 4], "in common"),
        (RATES[:3], SCORES, "as many rates"),
        (RATES - 400, SCORES, "positive rates"),
    ],
)
def test_refusals(rates, scores, message):
    with pytest.raises(vmafx.Error, match=message):
        vmafx.bd_rate(RATES, SCORES, rates, scores)
