"""Reports as other versions of Nsight Compute, other GPUs and other modes of replay write them."""

import struct

import pytest
import zstandard

import sassview
from support import recorded
from support.cli import run

pytest.importorskip("ncu_report")
SAMPLES = [27984, 161761, 140345, 12164]  # the sums of ncu's own page, several.csv


@pytest.fixture
def several():
    return recorded.profile("several.ncu-rep").read_bytes()


def profile(tmp_path, data, *flags, name="edited.ncu-rep"):
    (tmp_path / name).write_bytes(data)
    return run("profile", tmp_path / name, "--json", *flags).json


def test_a_later_block_adds_to_the_names_of_metrics(tmp_path, several):
    with sassview.open(recorded.profile("several.ncu-rep")) as binary:
        first = binary.profiled._file.places[0][0]
    header, end = b"\x08\x00\x10\x00\x22\x07\n\x05other\x28\x00", first.offset + first.size
    found = profile(
        tmp_path, several[:end] + struct.pack("<I", len(header)) + header + several[end:], "--launch", 2
    )
    assert [each["samples"] for each in found["launches"]] == SAMPLES
    assert sum(row["samples"] for row in found["instructions"]) == SAMPLES[2]


def test_the_gpu_is_the_profiles_own_and_not_the_cubins(tmp_path, several):
    """Metrics 207 and 208 are the compute capability. The device has a count of SMs too."""
    edited = (
        several.replace(b"NVIDIA H200", b"GeForce GPU")
        .replace(b"\x08\xcf\x01\x12\x02(\t", b"\x08\xcf\x01\x12\x02(\x08")
        .replace(b"\x08\xd0\x01\x12\x02(\x00", b"\x08\xd0\x01\x12\x02(\x06")
        .replace(b"launch__sm_count", b"launch__unneeded")
    )
    launch = profile(tmp_path, edited)["launches"][0]
    wanted = {
        "gpu": "GeForce GPU",
        "compute_capability": [8, 6],
        "multiprocessors": 132,
        "dynamic_shared": 8192,
    }
    assert launch == launch | wanted
    with sassview.open(tmp_path / "edited.ncu-rep") as binary:
        launch = binary.profile(0).study.launch
    assert (launch.architecture.sm, launch.blocks_per_sm) == (86, 264 // 132)
    assert launch.gpu.value.product.half_rate_fp32_sums


def test_samples_that_are_only_given_by_reason_are_summed(tmp_path, several):
    edited = several.replace(b"smsp__pcsamp_sample_count", b"smsp__pcsamp_sample_other")
    assert profile(tmp_path, edited)["instructions"] == profile(tmp_path, several)["instructions"]


def test_a_launch_has_its_cluster():
    with sassview.open(recorded.profile("stalls.ncu-rep")) as binary:
        assert [each.cluster for each in binary.launches[-2:]] == [None, (2, 1, 1)]


def test_a_cubin_may_hold_load_addresses(tmp_path, several):
    """As up to Nsight Compute 2022.1."""
    edited, elf = bytearray(several), several.index(b"\x7fELF")
    table, count = struct.unpack_from("<40xQ12xH", several, elf)
    sections = (struct.unpack_from("<4xI16xQQ", several, elf + table + 64 * at) for at in range(count))
    _, start, size = next(each for each in sections if each[0] == 2)
    for at in range(elf + start, elf + start + size, 24):
        kind, section, value = struct.unpack_from("<4xBxHQ", several, at)
        if kind & 15 == 2 and section:
            struct.pack_into("<Q", edited, at + 8, 0x7F0000000000 + (section << 16) + value)
    found = profile(tmp_path, edited)
    assert (found["instructions"], found["problems"]) == (profile(tmp_path, several)["instructions"], [])


def test_a_compressed_report_opens(tmp_path, several):
    found = profile(tmp_path, zstandard.compress(several), name="run.ncu-repz")
    assert [each["samples"] for each in found["launches"]] == SAMPLES


@pytest.mark.parametrize(
    ("name", "kernels", "samples"),
    [("graph", {"sines", "doubles"}, 27657), ("range", {"sines", "doubles", "atomics"}, 57011)],
)
def test_a_graph_or_a_range_is_one_launch_with_several_kernels(name, kernels, samples):
    """The samples are those of ncu's raw page. The range's were taken at other addresses, in another run."""
    found = [
        run("profile", recorded.profile(f"{name}.ncu-rep"), "-f", each, "--json").json for each in kernels
    ]
    launch = found[0]["launches"][0]
    assert (set(launch["kernels"]), launch["samples"], launch["grid"]) == (kernels, samples, None)
    shares = [sum(row["samples"] for row in each["instructions"]) for each in found]
    assert sum(shares) == samples
    assert min(shares) > samples / 5
