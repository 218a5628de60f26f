"""The manual's index of metrics is complete."""

import re

from support.program import ROOT


def test_each_metric_has_a_row_that_links_to_a_page():
    built = {
        name
        for path in (ROOT / "src/metric").glob("*/meson.build")
        for line in re.findall(r"^metrics \+= .*", path.read_text(), re.MULTILINE)
        for name in re.findall(r"'(\w+)'", line)
    }
    folder = ROOT / "docs/metrics"
    rows = dict(re.findall(r"\| \[`(\w+)`\]\((\S+)\)", (folder / "README.md").read_text()))
    assert built
    assert set(rows) == built
    assert all(name in (folder / page).read_text() for name, page in rows.items())
