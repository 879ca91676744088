import json
from xml.etree import ElementTree

import pygraphviz

from sassview.features.export.reading import Form, Reading
from sassview.model.naming.subjects import Kind, Subject
from sassview.model.pseudo.code import Code
from sassview.paint.export import graph_export
from sassview.paint.export.excerpt import Excerpt
from sassview.paint.listing.listing_layout import ListingLayout
from support import sass

SOURCE = """
    S2R R0, SR_TID.X
    S2R R1, SR_TID.Y
    S2R R2, SR_TID.Z
.L_x_0:
    IADD3 R0, R0, 0x1, RZ
    STS [R1], R0
    ISETP.NE.AND P0, PT, R0, R2, PT
    @P0 BRA `(.L_x_0)
    EXIT
"""
NAME, SHOWN = '<b>"x"\n{|}', '<b>"x"\ufffd{|}'


def named(study, form, *sliced):
    code = Code(study.analysis, {Subject(Kind.VALUE, 0, 0): NAME, Subject(Kind.LOOP, 3): NAME + "!"})
    return graph_export.PictureOptions(reading=Reading(code, form, frozenset(sliced) or None, bool(sliced)))


def words(path):
    return [each.text.strip() for each in ElementTree.parse(path).iterfind(".//{*}text") if each.text]


def test_a_picture_of_a_slice_has_its_rows_and_counts_the_others(qapp, tmp_path):
    study = sass.study(SOURCE)
    Excerpt(ListingLayout(study), range(8)).save(tmp_path / "a.svg", named(study, Form.BOTH, 0, 3))
    found = words(tmp_path / "a.svg")
    assert {"0000", "0030", "IADD3", "2 rows", "4 rows", SHOWN} <= set(found)
    assert not {"0010", "STS"} & set(found)


def test_every_format_of_the_graph_has_pseudo_code_with_names_as_text(qapp, tmp_path):
    study = sass.study(SOURCE)
    for suffix in ("svg", "dot", "json"):
        graph_export.save_graph(study, tmp_path / f"a.{suffix}", named(study, Form.PSEUDO))
    found = words(tmp_path / "a.svg")
    assert SHOWN in found
    assert "IADD3" not in found
    drawn = ElementTree.fromstring(pygraphviz.AGraph(str(tmp_path / "a.dot")).draw(format="svg", prog="dot"))
    assert any(SHOWN in each.text for each in drawn.iterfind(".//{*}text"))
    loop = json.loads((tmp_path / "a.json").read_text())["blocks"][1]
    assert loop["loop_name"] == SHOWN + "!"
    assert len(loop["pseudo"]) == 3  # the comparison is folded into the branch
