import pytest

from sassview.gui.panels import explanations
from sassview.gui.widgets.page import Page
from sassview.model.study import Study
from sassview.paint.theme import LIGHT
from support.sass import analyse

MULTIPLY = "HGMMA.64x8x16.F32 R24, gdesc[UR4], R24"


@pytest.mark.parametrize(
    ("source", "sm", "name", "words"),
    [
        ("BSSY B0, `(.L_x_0)\nNOP\nBSYNC B0\n.L_x_0:\nEXIT", 90, "B0", "convergence barrier"),
        ("IADD R2.CC, R4, R6\nNOP\nIADD.X R3, R5, R7\nEXIT", 52, "CC", "condition code"),
        (f"{MULTIPLY}, gsb0\nNOP\nWARPGROUP.DEPBAR.LE gsb0, 0x0\nEXIT", 90, "gsb0", "Outstanding here"),
    ],
)
def test_lane_is_explained(source, sm, name, words):
    analysis = analyse(source, sm=sm)
    page = Page(LIGHT, analysis.listing)
    explanations.lane(page, analysis, 1, analysis.lanes.names.index(name))
    for row in range(len(analysis.listing)):
        explanations.instruction(page, Study.of(analysis), row)
        explanations.waiting(page, analysis, row)
        explanations.live(page, analysis, row)
    assert words in page.html
