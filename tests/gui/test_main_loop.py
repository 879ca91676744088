from dataclasses import replace

import pytest

from support import recorded
from support.window import open_file, settle

pytest.importorskip("ncu_report")


def test_the_outline_and_the_key_follow_the_profiles_main_loop(qtbot, window):
    tab = open_file(qtbot, window, recorded.profile("several.ncu-rep"))
    current, outline = tab.document.current, tab.side.panel("Outline")
    tab.show_panel("Outline")
    study = current.study
    other = study.ranked_loops[-1]
    assert other is not study.main_loop
    measured, rows = study.measured, set(study.flow.rows_of(other.loop))
    samples = [int(row in rows) for row in range(len(study.listing))]
    measured = replace(measured, counts={**measured.counts, "samples": samples})
    current.set_recording(tab.document.profile, replace(study.recording, measured=measured))
    settle(qtbot, tab)

    function = outline.topLevelItem(0)
    loops = [function.child(at) for at in range(function.childCount())]
    bold = [each.text(0).split()[0] for each in loops if each.font(0).bold()]
    assert bold == [study.listing.address_text(other.row)]
    current.cursor.jump(0)
    tab.navigator.main_loop()
    qtbot.waitUntil(lambda: current.cursor.row == other.row)
