import pytest

import sassview
from sassview.model import callers
from sassview.model.references import calls, data
from sassview.model.references.calls import Route
from support.build import nvcc

LINKED, RELOCATABLE = ("-arch=sm_86",), ("-arch=sm_90", "-rdc=true")


def targets(binary, name):
    found = calls.of(binary.function(name).analyse()).values()
    return [(each.route, [data.title(callee.symbol) for callee in each.callees]) for each in found]


@pytest.mark.parametrize("flags", [LINKED, RELOCATABLE])
def test_calls_are_followed_through_tables_of_every_kind(flags):
    with sassview.open(nvcc("references.cu", "-cubin", *flags)) as binary:
        assert targets(binary, "tabled") == [
            (Route.TABLE, ["twice", "halve"]),
            (Route.TABLE, ["halve", "twice"]),
        ]
        [(route, found)] = targets(binary, "virt")
        assert (route, set(found)) == (Route.VIRTUAL, {"Square::edge", "Disc::edge"})
        assert targets(binary, "talk")[:2] == [(Route.DIRECT, ["vprintf"]), (Route.DIRECT, ["__assertfail"])]


def test_callers_are_found_in_the_whole_cubin_at_their_calls():
    with sassview.open(nvcc("references.cu", "-cubin", *RELOCATABLE)) as binary:
        found = callers.callers_of(binary.function("twice").analyse(), binary.functions())
        assert sorted(data.title(each.function.name) for each in found) == ["direct", "tabled", "tabled"]
        for function, address, _ in found:
            assert function.listing.instructions[function.listing.row_at(address)].opcode == "CALL"
        assert callers.callers_of(binary.function("only_int").analyse(), binary.functions()) == []
