import pytest

from sassview.analysis.flow import writers
from support.sass import analyse

SET, READ = "MOV R0, 0x1", "STS.64 [RZ], R0"


def found(source):
    lines = [*source.split("; "), "EXIT"]
    code = analyse("\n".join(lines))
    row = [each for each in lines if not each.endswith(":")].index(READ)
    return writers.of(code.listing, code.flow, row, 0b11)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (f"{READ}; {SET}", {}),
        (f"{SET}; {SET}; MOV R2, 0x1; {READ}", {1: 2}),
        (f"{SET}; MOV R1, 0x1; {SET}; {READ}", {2: 1, 1: 2}),
        (f"{SET}; @P0 {SET}; NOP; {READ}", {1: 2, 0: 3}),
        (f"{SET}; LDS.128 R0, [RZ]; LDS.64 R2, [RZ]; {READ}", {1: 2}),
        (f"{SET}; @P0 BRA 0x40; {SET}; NOP; {READ}", {0: 2, 2: 2}),
        (f"NOP; {SET}; @P0 BRA 0x50; NOP; NOP; {READ}", {1: 2}),
        (f"{SET}; BRA 0x40; {SET}; EXIT; NOP; {READ}", {0: 3}),
        (f"{SET}; {READ}; {SET}; @P0 BRA 0x10", {0: 1, 2: 2}),
        (f"LDS.64 R0, [RZ]; @P0 BRA 0x40; {SET}; BRA 0x50; MOV R1, 0x1; {READ}", {4: 1, 2: 2, 0: 3}),
        (f"{SET}; NOP; CALL.REL.NOINC `(f); EXIT; f:; NOP; {READ}", {0: 4}),
        (f"{SET}; CALL.REL.NOINC `(f); EXIT; f:; {SET}; MOV R1, 0x1; {READ}", {3: 2, 4: 1}),
        (f"{SET}; CALL.REL.NOINC `(e); CALL.REL.NOINC `(g); EXIT; e:; EXIT; f:; {READ}; EXIT; g:; NOP", {}),
    ],
)
def test_the_last_writers_come_with_their_least_distances(source, expected):
    assert found(source) == expected


@pytest.mark.parametrize(("between", "expected"), [(3999, {0: 4000}), (4000, {})])
def test_the_search_ends_after_4000_rows(between, expected):
    assert found(f"{SET}; {'NOP; ' * between}{READ}") == expected
