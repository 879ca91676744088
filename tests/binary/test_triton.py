import json
import pickle

import pytest

import sassview
from sassview.binary.entry import Entry
from support import containers
from support.indexing import built, members

FIELDS = {"num_warps": 8, "num_ctas": 1, "num_stages": 3, "shared": 114688}
LAUNCH = (256, 114688, (1, 1, 1), 3)


@pytest.fixture
def cubin(tmp_path):
    (tmp_path / "cache" / "KEY").mkdir(parents=True)
    path = tmp_path / "cache" / "KEY" / "k.cubin"
    path.write_bytes(built("-cubin").read_bytes())
    path.with_suffix(".json").write_text(json.dumps(FIELDS))
    return path


def read(path):
    with sassview.open(path) as binary:
        [launch] = {each.section.triton for each in binary.functions() if each.kind == "kernel"}
        return launch, [(each.cubin, each.message) for each in binary.problems]


def test_the_json_counts_for_a_cubin_alone_in_a_folder_and_behind_a_link(cubin, tmp_path):
    (tmp_path / "link.cubin").symlink_to(cubin)
    for path in (cubin, tmp_path / "cache", tmp_path / "link.cubin"):
        assert read(path) == (LAUNCH, [])


@pytest.mark.parametrize("pack", [containers.zipped, containers.tarred])
@pytest.mark.parametrize("step", [1, -1])
def test_the_json_counts_in_an_archive_in_either_order(cubin, tmp_path, pack, step):
    files = [(f"KEY/{each.name}", each.read_bytes()) for each in sorted(cubin.parent.iterdir())]
    (tmp_path / "cache.bin").write_bytes(pack([("OTHER/k.json", b"{"), *files[::step]]))
    assert read(tmp_path / "cache.bin") == (LAUNCH, [])


def test_a_changed_json_is_not_hidden_by_the_stored_index(cubin, monkeypatch):
    monkeypatch.setattr("sassview.binary.span._SETTLED_NANOSECONDS", -(10**9))
    assert read(cubin.parent) == read(cubin.parent) == read(cubin) == (LAUNCH, [])
    cubin.with_suffix(".json").write_text(json.dumps(FIELDS | {"shared": 16}))
    assert read(cubin.parent)[0].shared == read(cubin)[0].shared == 16


def test_a_worker_gets_the_launch_too(cubin):
    with sassview.open(cubin) as binary:
        assert Entry.from_plain(binary.units[0].entry.to_plain()).triton.block == (256, 1, 1)


@pytest.mark.parametrize(
    ("fields", "cluster"),
    [
        ({"num_ctas": 2}, (2, 1, 1)),
        ({"num_ctas": 4, "cluster_dims": [2, 2, 1]}, (2, 2, 1)),
        ({"num_ctas": 2, "clusterDims": [1, 2, 1]}, (1, 2, 1)),
    ],
)
def test_each_version_spells_the_cluster_in_its_own_way(cubin, fields, cluster):
    cubin.with_suffix(".json").write_text(json.dumps(FIELDS | fields))
    assert read(cubin)[0].cluster == cluster


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps(FIELDS)[:-9], "not valid JSON"),
        ("", "not valid JSON"),
        (json.dumps(FIELDS | {"shared": -1}), '"shared"'),
        (json.dumps(FIELDS | {"num_warps": "many"}), '"num_warps"'),
        ('{"num_warps": 4}', '"shared"'),
        (json.dumps(FIELDS | {"name": "attention"}), "attention, which the cubin beside it lacks"),
    ],
)
def test_a_damaged_json_is_a_named_problem(cubin, text, cause):
    cubin.with_suffix(".json").write_text(text)
    launch, [(name, message)] = read(cubin.parent.parent)
    assert (launch, name) == (None, "KEY/k.json")
    assert cause in message


def test_json_of_another_program_is_left_alone(cubin):
    cubin.with_suffix(".json").write_text('{"built": "today", "shared": true}')
    assert read(cubin) == (None, [])


def test_the_copy_in_inductors_cache_of_graphs_is_not_listed_again(cubin, tmp_path):
    (tmp_path / "cache" / "fxgraph").write_bytes(pickle.dumps({"payload": cubin.read_bytes()}))
    assert read(tmp_path / "cache") == (LAUNCH, [])
    assert members(tmp_path / "cache") == ["KEY/k.cubin"]
