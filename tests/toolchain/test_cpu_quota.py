import os

import pytest

from sassview.toolchain import cpu_quota, pool

V1 = "5:memory:/docker/a\n4:cpu,cpuacct:/docker/a\n0::/\n"


@pytest.mark.parametrize(
    ("memberships", "files", "cores"),
    [
        ("0::/\n", {"cpu.max": "200000 100000\n"}, 2),
        ("0::/\n", {"cpu.max": "50000 100000\n"}, 1),
        ("0::/\n", {"cpu.max": "max 100000\n"}, 12),
        ("0::/\n", {"cpu.max": "6400000 100000\n"}, 12),
        ("0::/pod/job\n", {"pod/cpu.max": "250000 100000\n", "pod/job/cpu.max": "max 100000\n"}, 3),
        (V1, {"cpu,cpuacct/cpu.cfs_quota_us": "400000\n", "cpu,cpuacct/cpu.cfs_period_us": "100000\n"}, 4),
        (V1, {"cpu,cpuacct/cpu.cfs_quota_us": "-1\n", "cpu,cpuacct/cpu.cfs_period_us": "100000\n"}, 12),
        (None, {}, 12),
    ],
)
def test_the_pool_follows_the_quota(tmp_path, monkeypatch, memberships, files, cores):
    for name, text in (files | ({"memberships": memberships} if memberships else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(cpu_quota, "_MEMBERSHIPS", tmp_path / "memberships")
    monkeypatch.setattr(cpu_quota, "_MOUNT", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(12), raising=False)
    assert pool.cores() == cores
