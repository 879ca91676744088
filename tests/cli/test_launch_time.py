"""A launch's time in the commands."""

import pytest

from support.cli import run
from support.launches import cubin, estimate

LAUNCH = "--gpu", "H100", "--grid", 1056, "--block", 256
# 8,448 warps issue at least three instructions a trip, and 528 schedulers one each at 1.98 GHz.
LEAST = 8448 * 3 * 100_000 / 528 / 1980


@pytest.mark.parametrize("command", ["timing", "report"])
def test_the_commands_and_python_agree(command):
    own = estimate("chain", 1056, **{"1": 100_000})
    words = command, cubin(), "-f", "chain", *LAUNCH, "--param", "1=100000"
    assert run(*words, "--json").json["launch"] == own.figures()
    assert LEAST < own.microseconds < 2 * LEAST
    assert own.verdict in " ".join(run(*words).out.split())
    assert run(command, cubin(), "-f", "chain", "--json").json["launch"] is None


def test_a_launch_that_cannot_run_is_an_error():
    done = run("timing", cubin(), "-f", "chain", *LAUNCH, "--dynamic-shared", 240_000)
    assert (done.status, done.out) == (2, "")
    assert "shared memory" in done.err


@pytest.mark.parametrize(("limit", "status"), [(LEAST, 1), (2 * LEAST, 0)])
def test_a_budget_of_time(limit, status, tmp_path):
    flags = "-f", "chain", *LAUNCH, "--param", "1=100000", "--max-microseconds", limit
    assert run("check", cubin(), *flags).status == status
    (path := tmp_path / "budgets.toml").write_text(
        f'version = 1\n[[budget]]\nfunction = "chain"\nmax_microseconds = {limit}\n'
        'grid = 1056\nblock = 256\ngpu = "H100"\nparameters = ["1=100000"]\n'
    )
    assert run("check", cubin(), "--budgets", path).status == status


@pytest.mark.parametrize(
    "flags", [("chain",), ("chain", *LAUNCH), ("copy", *LAUNCH), ("prints", *LAUNCH, "--param", "0=1")]
)
def test_an_unknown_time_never_passes(flags):
    done = run("check", cubin(), "--max-microseconds", 1e9, "--json", "-f", *flags)
    (violation,) = done.json["violations"]
    assert done.status
    assert violation["value"] is None
    assert violation["reason"]


def test_a_sweep_puts_the_quickest_first(tmp_path):
    (source := tmp_path / "k.cu").write_text(
        "__global__ void k(float* a) { a[(size_t)(blockIdx.x * 256 + threadIdx.x) * STRIDE] += 1; }\n"
    )
    flags = "--gpu", "H100", "--grid", 65536, "--block", 256, "--json"
    builds = run("sweep", source, "-D", "STRIDE=8,1", *flags).json["builds"]
    assert [("STRIDE=1" in str(each["flags"]), each["best"]) for each in builds] == [
        (True, True),
        (False, False),
    ]
    assert builds[1]["microseconds"] > 4 * builds[0]["microseconds"]
