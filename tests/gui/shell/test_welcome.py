import pytest
from PySide6.QtCore import Qt

from sassview.gui.shell import commands
from sassview.gui.widgets.hint_bar import HintBar
from sassview.gui.widgets.prompt import Prompt
from support.window import command, opened, settle

PROMISES = [
    "run once",
    "as fast without its bank conflicts",
    "limited by the lsu pipe",
    "spill instructions are inside a loop",
    "32 times the ideal",
    "wait for the global load",
    "It failed at",
    "Writes values",
]


@pytest.mark.parametrize(("card", "words"), list(enumerate(PROMISES)))
def test_each_example_shows_what_its_card_promises(qtbot, window, card, words):
    if card == 5:
        pytest.importorskip("ncu_report")
    window.welcome.examples[card].click()
    tab = settle(qtbot, opened(qtbot, window))
    assert words in tab.side.panel("Summary").toPlainText()
    assert tab.findChild(HintBar).isVisible()


def test_the_palette_finds_a_command_by_its_words_and_runs_it(qtbot, window):
    assert not window.menus.matching("timeline")  # no file is open
    window.welcome.examples[2].click()
    tab = opened(qtbot, window)
    named = {action for _, action in window.menus.matching("")}
    assert named == {action for action in window.menus.actions.values() if action.isEnabled()}
    command(window, "Find a Command…")
    [prompt] = [each for each in window.findChildren(Prompt) if each.isVisible()]
    qtbot.keyClicks(prompt.text, "ana time")
    qtbot.keyClick(prompt.text, Qt.Key.Key_Return)
    assert tab.answers.timeline.isVisible()


def test_the_palette_knows_other_words_and_the_examples(qtbot, window):
    [(_, example)] = window.menus.matching("example bank")
    example.trigger()
    tab = opened(qtbot, window)
    texts = {action.text().replace("&", "") for action in window.menus.actions.values()}
    assert texts >= set(commands.SYNONYMS)
    [(_, access)] = window.menus.matching("coalescing")
    access.trigger()
    settle(qtbot, settle(qtbot, tab))
    assert tab.answers.access.picture.shown.cost.transactions == 32


def test_the_help_has_the_glossary(window):
    assert "wavefront" in window.show_help(2).pages.currentWidget().toPlainText()
