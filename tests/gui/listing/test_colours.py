"""A colour has one meaning at a time."""

import numpy as np
import pytest

from sassview.gui.shell.welcome import EXAMPLES
from support.window import open_file, settle


def colourful(view, left, right):
    """The pixels between two edges whose colour is far from grey."""
    image, top = view.viewport().grab().toImage(), round(view.text.style.header)
    pixels = (
        image.pixelColor(x, y)
        for x in range(round(left), round(right))
        for y in range(top, image.height(), 5)
    )
    return [
        each
        for each in pixels
        if each.hsvSaturationF() > 0.45 and each.valueF() > 0.5 and not 195 < each.hue() < 235
    ]


@pytest.fixture
def matmul(qtbot, window):
    return open_file(qtbot, window, EXAMPLES / "matmul.fatbin", "matmul", "90")


def test_the_count_is_hot_only_while_the_lanes_show_the_pressure(qtbot, window, matmul):
    view = matmul.code.listing.view
    for colours, is_hot in (("groups", False), ("pressure", True), ("next-use", False)):
        window.preferences.set(bar_colours=colours)
        settle(qtbot, matmul)
        edge = view.lane_place(0)[1].left()
        assert bool(colourful(view, edge - 20, edge - 1)) == is_hot


def test_the_lanes_are_grey_beside_the_causes_of_time(qtbot, matmul):
    view = matmul.code.listing.view

    def lanes():
        return colourful(view, view.lane_place(0)[0].left(), view.lane_place(60)[0].right())

    assert lanes()
    matmul.answers.show_timeline()
    settle(qtbot, settle(qtbot, matmul))
    assert not lanes()


def test_next_use_spreads_over_the_whole_scale(matmul):
    layout = matmul.document.current.layout
    levels = layout.next_use_levels
    quarters = np.bincount(levels[layout.lanes.cells[:, : levels.shape[1]] != 0] // 8)
    assert len(quarters) == 4
    assert quarters.min() > 0.15 * quarters.sum()
