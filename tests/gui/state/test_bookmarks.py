import hashlib

from sassview.gui.shell import command_handlers
from sassview.model.naming.keys import digest_of
from sassview.storage import notes
from support.sass import control, listing
from support.window import PATIENCE, open_file


def test_stored_notes_keep_their_key():
    """Another key would lose every note that users have."""
    assert digest_of(listing("EXIT", controls={})) == hashlib.sha256(b"sm_90\n" + control()).hexdigest()[:40]
    assert digest_of(listing("NOP\nEXIT")) == hashlib.sha256(b"sm_90\nNOP\nEXIT").hexdigest()[:40]


def digest(tab):
    return digest_of(tab.document.current.layout.listing)


def test_a_note_shows_in_every_view_and_a_bookmark_does_not_erase_it(qtbot, window, program, tab):
    other = open_file(qtbot, window, program, "nested")
    tab.bookmarks.write("from a tab")
    assert other is not tab
    assert other.code.listing.view.notes == {0: "from a tab"}
    notes.save(digest(tab), 0x10, "from a window")
    other.document.cursor.move(1)
    command_handlers.toggle_bookmark(other)
    assert other.prompt.text.text() == "from a window"
    qtbot.waitUntil(lambda: 1 in tab.code.listing.view.notes, timeout=PATIENCE)
    assert notes.load(digest(tab)) == {0: "from a tab", 0x10: "from a window"}


def test_a_damaged_file_is_set_aside_and_announced(qtbot, window, program, tab):
    tab.bookmarks.write("first")
    (path := notes.path(digest(tab))).write_text("{damaged")
    other = open_file(qtbot, window, program, "nested")
    [aside] = path.parent.glob("*.damaged-*")
    assert (aside.read_text(), other.warnings.isVisible()) == ("{damaged", True)
    assert aside.name in other.warnings.message.text()


def test_an_unreadable_file_is_announced_until_it_can_be_read(qtbot, tab):
    (path := notes.path(digest(tab))).mkdir(parents=True)
    command_handlers.toggle_bookmark(tab)
    assert ("Cannot read" in tab.warnings.message.text(), tab.warnings.isVisible()) == (True, True)
    path.rmdir()
    qtbot.waitUntil(tab.warnings.isHidden, timeout=PATIENCE)
