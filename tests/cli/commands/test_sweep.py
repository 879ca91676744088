import pytest

from support import build
from support.cli import run

SOURCE = build.KERNELS / "tiles.cu"


def test_a_ladder_trades_spills_for_occupancy():
    tight, roomy, same = run(
        "sweep", SOURCE, "-f", "hungry", "--arch", 90, "--registers", "32,128,255", "--json"
    ).json["builds"]
    assert (tight["flags"], tight["registers"], tight["blocks_per_sm"]) == ("-maxrregcount=32", 32, 8)
    assert tight["spills"] > 0 == roomy["spills"]
    assert tight["cycles_per_warp"] > roomy["cycles_per_warp"]
    assert tight["best"]
    assert roomy["best"] or same["best"]


def test_a_variant_that_fails_shows_its_error_and_the_rest_go_on():
    done = run(
        "sweep", SOURCE, "-f", "transpose", "--arch", 90, "-D", "PAD=nothing,1", "--block", "32,8", "--json"
    )
    failed, built = done.json["builds"]
    assert "nothing" in failed["error"]
    assert (done.status, failed["registers"], failed["best"], built["error"]) == (0, None, False, None)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("-D", "A=1,2,3,4,5,6,7,8,9", "-D", "B=1,2,3,4,5,6,7,8"), "72 builds"),
        (("-D", "A=$(x)"), "no list of values"),
        (("--registers", "300"), "from 16 to 255"),
        (("--registers", "32", "--arch", 90), "hungry"),
    ],
)
def test_what_cannot_be_swept_is_refused(flags, words):
    refused = run("sweep", SOURCE, *flags)
    assert (refused.status, refused.out) == (2, "")
    assert words in refused.err
