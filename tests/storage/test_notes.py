from sassview.storage import notes


def test_version_1_opens_and_a_change_keeps_the_rest():
    notes.path("k").parent.mkdir(parents=True)
    notes.path("k").write_text('{"version": 1, "0x10": "", "0x1a0": "\\u6838"}')
    notes.save("k", 0x20, "new")
    notes.save("k", 0x10, None)
    assert notes.load("k") == {0x1A0: "核", 0x20: "new"}
