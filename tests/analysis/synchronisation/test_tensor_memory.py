import pytest

from sassview.analysis.synchronisation import tensor_memory
from sassview.analysis.synchronisation.links import Doubt, Kind, Link
from sassview.analysis.synchronisation.reach import Reach
from support.sass import analyse

# UR4 and UR5 are unknown bases. UR6 is UR4 at an unknown even column, and UR7 at an unknown lane.
START = "ULDC UR4, c[0x0][0x210]; ULDC UR5, c[0x0][0x214]; ULEA UR6, UR5, UR4, 0x1; ULEA UR7, UR5, UR4, 0x10"
PRODUCT = "UTCHMMA gdesc[UR20], gdesc[UR22], tmem[UR4], tmem[UR18], idesc[UR19], UPT"


def links(*lines, together=lambda one, other: True):
    source = "\n".join([*START.split("; "), *lines, "EXIT"])
    return list(tensor_memory.find(Reach(analyse(source, sm=100).dataflow, 1, lambda *_: None), together))


@pytest.mark.parametrize(
    ("shape", "fill", "width"),
    [
        ("NOP", "STTM tmem[UR4], R0", 1),
        ("NOP", "STTM.x16 tmem[UR4], R0", 16),
        ("NOP", "STTM.16dp128bit.x2 tmem[UR4], R0", 8),
        ("NOP", "STTM.16dp256bit.x4 tmem[UR4], R0", 32),
        ("NOP", "STTM.16dp32bit_t0_t15.x4 tmem[UR4], R0", 4),
        ("NOP", "STTM.x8.UNPACK16BIT tmem[UR4], R0", 16),
        ("NOP", PRODUCT, 256),
        ("UMOV UR19, 0x8870010", PRODUCT, 24),
        ("UMOV UR19, 0x420000", PRODUCT, 264),
        ("USEL UR19, URZ, 0x100000, UP0", PRODUCT, 64),
    ],
)
def test_a_fill_covers_exactly_its_columns(shape, fill, width):
    last, beyond = links(shape, fill, *(f"LDTM R0, tmem[UR4+{at:#x}]" for at in (width - 1, width)))
    assert last == Link(Kind.TENSOR, (6,), (5,), places=(width - 1,))
    assert beyond == Link(Kind.TENSOR, (7,), (), doubt=Doubt.NONE_FOUND)


@pytest.mark.parametrize(
    ("fill", "read", "outcome"),
    [
        ("UR4+0x10", "UR4+0xd", "sure"),
        ("UR4+0x10", "UR4+0xc", "no"),
        ("UR4+0x10", "UR4+0x10010", "sure"),
        ("UR4+0x10", "UR7+0x10", "sure"),
        ("UR4+0x10", "UR7+0x20", "no"),
        ("UR4+0x10", "UR5+0x10", "possible"),
        ("UR4+0x10", "UR6+0x10", "sure"),
        ("UR4+0x10", "UR6+0x20", "possible"),
        ("UR6+0x10", "UR4+0x20", "possible"),
        ("UR4+0x1ff", "UR4+0x1ff", "sure"),
        ("UR4+0x200", "UR4+0x1ff", "possible"),
        ("UR4+0x1ff", "UR4+0x200", "possible"),
        ("UR4+0x1ff", "UR4+0x8000", "possible"),
        ("UR8", "UR8", "possible"),
        ("UR4+0x20", "UR9", "sure"),
        ("UR4+0x10", "UR9", "no"),
        ("UR4", "UR9", "sure"),
    ],
)
def test_a_read_is_sure_of_a_fill_only_at_the_same_base(fill, read, outcome):
    choices = "USEL UR8, UR4, UR5, UP0", "UIADD3 UR9, UR4, 0x20, URZ", "USEL UR9, UR9, UR4, UP0"
    [link] = links(*choices, f"STTM.x4 tmem[{fill}], R0", f"LDTM.x4 R0, tmem[{read}]")
    expected = {
        "sure": ((7,), (), None),
        "possible": ((), (7,), Doubt.WHICH),
        "no": ((), (), Doubt.NONE_FOUND),
    }
    assert (link.arrivals, link.possible, link.doubt) == expected[outcome]


def test_a_fill_of_another_copy_is_left_out_and_one_with_no_read_has_no_link():
    assert links(PRODUCT) == []
    [link] = links(PRODUCT, PRODUCT, "LDTM R0, tmem[UR4]", together=lambda read, fill: fill == 5)
    assert (link.arrivals, link.possible) == ((5,), ())
