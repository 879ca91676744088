import json

import pytest

from sassview.errors import SelectionError
from sassview.model.naming import chosen, rebuilt
from sassview.model.naming.chosen import Change
from sassview.model.naming.subjects import Kind, Subject
from sassview.model.pseudo import kept
from sassview.storage import notes
from support.sass import analyse

CODE = """
    S2R R0, SR_TID.X
    MOV R4, RZ
.L_x_0:
    FADD R4, R4, 1
    @P0 BRA `(.L_x_0)
    STS [R0], R4
    MUFU.EX2 R4, R5
    STS [R0+0x4], R4
    EXIT
"""
SUM, POWER, LOOP = Subject(Kind.VALUE, 1, 4), Subject(Kind.VALUE, 5, 4), Subject(Kind.LOOP, 2)


def stored(analysis):
    return json.loads(notes.path(chosen.digest(analysis)).read_text())


def test_names_are_keyed_by_offsets_and_registers_beside_the_notes():
    analysis = analyse(CODE)
    notes.save(chosen.digest(analysis), 0x10, "a note")
    names = {SUM: "sum", LOOP: "rounds", Subject(Kind.REGION, 4, 6): "end", Subject(Kind.INPUT, 5, 5): "x"}
    chosen.save(analysis, *(Change(each, "", text) for each, text in names.items()))
    assert stored(analysis) == {
        "version": 1,
        "0x10": "a note",
        "name of value 0x10 R4": "sum",
        "name of loop 0x20": "rounds",
        "name of region 0x40 0x60": "end",
        "name of input 0x50 R5": "x",
    }
    assert kept.code(analyse(CODE)).chosen == names
    assert kept.code(analysis) is kept.code(analysis)


def test_any_write_stands_for_its_variable_and_what_names_nothing_is_kept():
    analysis = analyse(CODE)
    odd = {"value 0x999 R4": "far", "parameter 7": "absent", "later kind": "new"}
    notes.save_names(chosen.digest(analysis), lambda _: {"value 0x20 R4": "b", "value 0x10 R4": "a"} | odd)
    assert chosen.load(analysis) == {SUM: "b | a"}
    chosen.save(analysis, Change(SUM, "b | a", ""))
    assert notes.load_names(chosen.digest(analysis)) == odd


def test_a_name_that_the_user_has_not_seen_is_not_replaced():
    analysis = analyse(CODE)
    chosen.save(analysis, Change(SUM, "", "theirs"), Change(POWER, "", "power"))
    chosen.save(analysis, Change(SUM, "", "ours"), Change(POWER, "", ""))
    assert chosen.load(analysis) == {SUM: "theirs | ours", POWER: "power"}


def test_a_name_is_one_visible_line_and_no_register():
    analysis = analyse(CODE)
    assert chosen.checked(analysis, {}, SUM, ' <b>"x"\n{|}\u202e\u200b ') == '<b>"x" {|}\ufffd\ufffd'
    for text in ("R5", "threadIdx.x", "x" * 81):
        with pytest.raises(SelectionError):
            chosen.checked(analysis, {}, SUM, text)


def test_a_rebuild_moves_the_names_of_what_is_plainly_the_same():
    changed = "MUFU.EX2 R9, R9\n" + CODE.replace("R4", "R6")
    assert rebuilt.names(analyse(CODE), {SUM: "sum", POWER: "power", LOOP: "rounds"}, analyse(changed)) == {
        Subject(Kind.VALUE, 2, 6): "sum",
        Subject(Kind.LOOP, 3): "rounds",
    }
