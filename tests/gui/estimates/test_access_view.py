from support import build
from support.window import command, open_file, settle


def test_the_block_that_is_given_reaches_the_picture_and_the_summary(qtbot, window):
    tab = open_file(qtbot, window, build.nvcc("tiles.cu", "-cubin", "-arch=sm_90", "-lineinfo"), "transpose")
    command(window, "Access")
    view = tab.answers.access
    for text, words in (("", "Give the block"), ("32,99", "is no block"), ("32,8", "")):
        view.block.setText(text)
        view.block.editingFinished.emit()
        settle(qtbot, tab)
        assert words in view.picture.message
    tab.document.cursor.move(next(each.row for each in view.picture.shown.cost.others if each.excess > 1))
    settle(qtbot, tab)
    assert view.picture.shown.cost.transactions == 32
    assert "128 × tid.x" in view.words.toPlainText()
    assert "4 bytes free" in tab.side.panel("Summary").toPlainText()
    assert not view.picture.grab().isNull()
