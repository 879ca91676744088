import pytest

from support import build
from support.cli import run


@pytest.fixture(scope="module")
def cubin():
    return build.nvcc("tiles.cu", "-cubin", "-arch=sm_90", "-lineinfo")


def accesses(cubin, *flags):
    found = run("memory", cubin, "-f", "transpose", "--json", *flags).json["accesses"]
    return [each for each in found if "no thread" not in (each["reason"] or "")]


def test_without_the_shape_of_a_block_of_two_dimensions_nothing_is_guessed(cubin):
    assert {(each["transactions"], "Give the block" in each["reason"]) for each in accesses(cubin)} == {
        (None, True)
    }


@pytest.mark.parametrize("name", ["width", "2", "param2"])
def test_a_parameter_is_named_until_it_is_given(cubin, name):
    before, after = (accesses(cubin, "--block", "32,8", *more) for more in ([], ["--param", f"{name}=1024"]))
    assert all(
        "parameter width" in each["reason"] and each["range"] == [4, 5]
        for each in before
        if each["space"] == "global"
    )
    assert {(each["space"], each["transactions"], each["pattern"]) for each in after} == {
        ("global", 4, "coalesced"),
        ("shared", 1, "conflict-free"),
        ("shared", 32, "32-way conflict"),
    }


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--block", "64,32"), "1 to 1,024"),
        (("--block", "0"), "no block"),
        (("--param", "widht=1"), "Did you mean width"),
        (("--param", "width"), "n=1024"),
    ],
)
def test_a_launch_that_makes_no_sense_is_refused(cubin, flags, words):
    refused = run("memory", cubin, "-f", "transpose", *flags)
    assert (refused.status, refused.out) == (2, "")
    assert words in refused.err


def test_a_remedy_that_would_harm_another_access_is_not_proposed(cubin):
    helped, crossed = (
        " ".join(run("memory", cubin, "-f", name, "--block", block).out.split())
        for name, block in (("transpose", "32,8"), ("crossed", "32"))
    )
    assert "4 bytes free after every 128" in helped
    assert "32-way conflict" in crossed
    assert "leave 4 bytes free after every 128" not in crossed
    assert "% 32 * 4" not in crossed


def test_check_bounds_conflicts_and_fails_where_they_are_unknown(cubin):
    padded = build.nvcc("tiles.cu", "-cubin", "-arch=sm_90", "-DPAD=1")

    def values(path, *flags):
        return [
            each["value"]
            for each in run(
                "check", path, "-f", "transpose", "--max-bank-conflicts", 0, "--json", *flags
            ).json["violations"]
        ]

    assert (values(cubin, "--block", "32,8"), values(padded, "--block", "32,8"), values(padded)) == (
        [31],
        [],
        [None],
    )


@pytest.mark.parametrize(("name", "sectors"), [("first_eight", {8}), ("after_a_power", {4})])
def test_the_lanes_that_take_part(cubin, name, sectors):
    assert {
        each["transactions"] for each in run("memory", cubin, "-f", name, "--json").json["accesses"]
    } == sectors


def gates(name, *flags, arch="sm_90"):
    return build.nvcc("gates.cu", "-cubin", f"-arch={arch}", *flags), "-f", name


def of_space(space, *chosen):
    return [each for each in run("memory", *chosen, "--json").json["accesses"] if each["space"] == space]


@pytest.mark.parametrize(("name", "requests"), [("lane", 32), ("quad", 8), ("warp", 1), ("data", None)])
def test_constant_memory_takes_a_request_for_each_distinct_address(name, requests):
    assert [each["transactions"] for each in of_space("constant", *gates(f"constant_by_{name}"))] == [
        requests
    ]


def test_a_matrix_of_sixteen_rows_takes_sixteen_lanes():
    # One wavefront for the first eight rows, and eight for those that share a bank.
    assert of_space("shared", *gates("sixteen_rows", arch="sm_100a"))[-1]["transactions"] == 9


def test_the_paddings_that_are_called_checked_remove_every_conflict():
    advice = " ".join(run("memory", *gates("two_arrays")).out.split())
    assert "rows of 32 floats would become 33" in advice
    assert "rows of 64 floats would become 65" in advice
    padded = of_space("shared", *gates("two_arrays", "-DNARROW=1", "-DBROAD=1"))
    assert {each["pattern"] for each in padded} == {"conflict-free"}


def test_a_layout_that_leaves_conflicts_says_how_many():
    advice = " ".join(run("memory", *gates("two_pitches")).out.split())
    assert ("removes only 2 of its 3" in advice, "checked" in advice) == (True, False)
