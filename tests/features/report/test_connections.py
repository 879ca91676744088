from sassview.analysis.registers import roles
from support import cli, sass
from support.build import nvcc


def report(source, name, *flags):
    return cli.run("report", nvcc(source, "-cubin", *flags), "-f", name, "--json").json


def test_roles_without_budgets_are_named_and_barriers_have_their_arrivals():
    found = report("pipelines.cu", "fixed_stages", "-arch=sm_90")
    assert {each["name"]: each["warps"] for each in found["roles"]} == {
        "producer (TMA loads)": [0],
        "consumer (arithmetic)": [2, 3, 4, 5],
    }
    assert sorted(len(each["arrivals"]) for each in found["barriers"]) == [1, 1, 1, 2]
    assert (found["callers"], found["callees"]) == ([], [])


def test_arrivals_that_cannot_be_told_are_null():
    [barrier] = report("pipelines.cu", "hidden", "-arch=sm_90")["barriers"]
    assert barrier["arrivals"] is None
    assert barrier["note"].startswith("Unknown")


def test_a_role_that_keeps_the_registers_of_the_launch_is_a_role_too():
    work = "FADD R4, R4, R5\n" * 40
    analysis = sass.analyse(f"@P0 BRA `(.L_x_0)\nUSETMAXREG.DEALLOC.CTAPOOL 0x18\nEXIT\n.L_x_0:\n{work}EXIT")
    found = roles.find(analysis.listing, analysis.flow, analysis.life_ranges.pressure, 168)
    assert [(each.budget, each.entry) for each in roles.set_by_code(found)] == [(24, 1), (168, 3)]
