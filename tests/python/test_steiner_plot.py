"""The heading and the legend of a plot name the kind of forest."""

import shutil
import subprocess

import pytest

import mstool


@pytest.mark.any_device
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is missing")
def test_steiner_tree_is_not_described_as_a_spanning_forest(require_cairo):
    mstool.solve_edges([0, 1, 2], [1, 2, 3], [4, 5, 6]).steiner_tree([0, 2]).plot("tree.pdf")
    text = subprocess.check_output(["pdftotext", "tree.pdf", "-"], text=True)
    assert "Steiner tree: 2 edges, total weight 9" in text
    assert "Steiner tree: 2 edges, weight 9" in text
    assert "spanning" not in text
