import shutil

import pytest

from support import build, libraries, nvidia, store, tools
from support.cli import run


def cubin(*flags):
    return build.nvcc("builds.cu", "-cubin", *flags, *([] if "-arch=sm_80" in flags else ["-arch=sm_90"]))


def differing(*arguments):
    result = run("diff", *arguments, "--json")
    found = {f["name"]: f["verdict"] for f in result.json["functions"] if f["verdict"] != "identical"}
    assert result.status == bool(found)
    return found


@pytest.mark.parametrize("mode", [[], ["-rdc=true"]])
@pytest.mark.parametrize(
    ("macro", "function"),
    [
        ("TABLE", "reads_table"),
        ("GLOBAL", "reads_memory"),
        ("CALLEE", "calls"),
        ("FACTOR", "scales"),
        ("BOUND", "bounded"),
    ],
)
def test_a_change_in_a_constant_its_data_or_a_callee_is_found_where_it_acts(macro, function, mode):
    found = differing(cubin(*mode), cubin(*mode, f"-D{macro}=5"))
    assert found[function] == "changed"
    assert ("points" in found) == (macro == "TABLE")
    assert set(found) <= {function, "points", "_Z6calleef", *["calls"] * bool(mode)}


def test_added_and_removed():
    assert differing(cubin(), cubin("-DEXTRA")) == {"extra": "added"}
    assert differing(cubin("-DEXTRA"), cubin(), "-f", "extra") == {"extra": "removed"}


def test_hash_of_an_anonymous_namespace_does_not_matter(tmp_path):
    source = shutil.copy(build.KERNELS / "builds.cu", tmp_path / "other.cu")
    store.run(nvidia.tool("nvcc"), "-cubin", "-arch=sm_90", source, "-o", tmp_path / "k")
    assert b"other_cu" in (tmp_path / "k").read_bytes()
    assert differing(cubin(), tmp_path / "k") == {}


def test_other_register_numbers_are_renamed_and_other_stalls_rescheduled(tmp_path):
    text = tools.output("cuobjdump", "-sass", "-fun", "scales", cubin())
    low, high = (line[-21:-3] for line in text.partition("/*0010*/")[2].split("\n")[:2])
    texts = {
        "old": text,
        "renamed": text.replace("R5", "R9").replace(low, f"{int(low, 16) ^ 1 << 18:#018x}"),
        "rescheduled": text.replace(high, f"{int(high, 16) ^ 1 << 41:#018x}"),
    }
    for name, content in texts.items():
        (tmp_path / name).write_text(content)
    for name in ("renamed", "rescheduled"):
        assert differing(tmp_path / "old", tmp_path / name) == {"scales": name}
    assert "\n* 0010" in run("diff", tmp_path / "old", tmp_path / "rescheduled", "-f", "scales").out
    assert differing(tmp_path / "old", cubin(), "-f", "scales") == {}


def test_equal_bytes_need_no_disassembler(tmp_path, monkeypatch):
    monkeypatch.setenv("SASSVIEW_TOOLS", str(tools.fake(tmp_path / "nvdisasm", "exit 1").parent))
    assert (
        differing(libraries.library("nvjpeg"), shutil.copy(libraries.library("nvjpeg"), tmp_path / "c")) == {}
    )
    assert differing(cubin(), cubin("-lineinfo"), "-f", "scales") == {}


def test_any_two_functions_pair_by_hand_and_show_their_aligned_listing():
    result = run(
        "diff", cubin(), cubin("-arch=sm_80"), "-f", "scales", "--new-function", "calls", "--markdown"
    )
    assert result.status == 1
    assert "| changed | sm_80 |" in result.out
    assert "CALL" in result.out.partition("````diff")[2]
    across = differing(cubin(), cubin("-arch=sm_80"), "--arch", "90", "--new-arch", "80")
    assert set(across.values()) == {"changed"}


def test_unreadable_cubin_is_no_pass(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        shutil.copy(cubin(), tmp_path / name / "good")
    (tmp_path / "b" / "cut.cubin").write_bytes(cubin().read_bytes()[:900])
    assert run("diff", tmp_path / "a", tmp_path / "b").status == 2


def test_repeated_option_is_refused_and_does_not_replace_the_first():
    result = run("check", cubin(), "-f", "nothing", "--function=scales", "--max-stack", "0")
    assert (result.status, "more than once" in result.err) == (2, True)


@pytest.mark.parametrize("command", ["nvdisasm -c", "nvdisasm -c -hex", "cuobjdump -sass"])
def test_text_is_identical_to_its_cubin_and_says_what_it_lacks(tmp_path, command):
    (tmp_path / "text").write_text(tools.output(*command.split(), cubin()))
    result = run("diff", cubin(), tmp_path / "text", "-f", "scales")
    assert (result.status, "control bits could not be" in result.out) == (0, command == "nvdisasm -c")
    assert "constant data" in run("diff", cubin(), tmp_path / "text", "-f", "reads_table").out


def test_text_lacks_the_constants_that_the_linker_places_too(tmp_path):
    (tmp_path / "text").write_text("S2R R0, SR_TID.X ;\nULDC UR4, c[`(count)] ;\nEXIT ;\n")
    (tmp_path / "same").write_text((tmp_path / "text").read_text())
    assert "constant data" in run("diff", tmp_path / "text", tmp_path / "same").out


def test_registers_renamed_in_text_without_encodings_are_renamed(tmp_path):
    (tmp_path / "text").write_text(tools.output("nvdisasm", "-c", cubin()).replace("R5", "R99"))
    assert differing(cubin(), tmp_path / "text", "-f", "scales") == {"scales": "renamed"}


@pytest.mark.parametrize("source", ["pointers.cu", "divide.cu", "basic.cu"])
def test_calls_that_cuobjdump_spells_as_numbers_are_no_change(tmp_path, source):
    built = build.nvcc(source, "-cubin", "-arch=sm_90")
    (tmp_path / "text").write_text(tools.output("cuobjdump", "-sass", built))
    functions = run("diff", built, tmp_path / "text", "--json").json["functions"]
    assert {each["verdict"] for each in functions} == {"identical"}


def _pasted(path, *lines):
    path.write_text(
        ".target sm_90\n" + "\n".join(["MOV R1, c[0x0][0x28] ;", *lines, "STS [R0], R4 ;", "EXIT ;"])
    )
    return path


def test_swapped_operands_are_no_change_only_where_they_commute(tmp_path):
    def verdict(old, new):
        sides = [
            _pasted(tmp_path / name, "S2R R0, SR_TID.X ;", "LDS R2, [R0] ;", text)
            for name, text in (("a", old), ("b", new))
        ]
        return differing(*sides).get("listing", "identical")

    assert verdict("FFMA R4, R0, -R2, 1 ;", "FFMA R4, -R2, R0, 1 ;") == "identical"
    assert (
        verdict("LOP3.LUT R4, R0, R2, RZ, 0xc0, !PT ;", "LOP3.LUT R4, R2, R0, RZ, 0xc0, !PT ;") == "identical"
    )
    assert (
        verdict("LOP3.LUT R4, R0, R2, RZ, 0x30, !PT ;", "LOP3.LUT R4, R2, R0, RZ, 0x30, !PT ;") == "changed"
    )
    assert verdict("FADD R4, R0, -R2 ;", "FADD R4, R2, -R0 ;") == "changed"
    assert verdict("FFMA R4, R0, R0, R2 ;", "FFMA R4, R0, R2, R0 ;") == "changed"


def test_an_instruction_in_another_block_is_shown_as_moved(tmp_path):
    rest = "S2R R0, SR_TID.X ;", "ISETP.NE.AND P0, PT, R0, RZ, PT ;", "@P0 EXIT ;", "BAR.SYNC 0x0 ;"
    moved = "MOV R4, 0x5 ;"
    out = run(
        "diff", _pasted(tmp_path / "a", moved, *rest), _pasted(tmp_path / "b", *rest, moved), "-f", "listing"
    ).out
    assert ("moved to 0050" in out, "moved from 0010" in out, "\n- " in out) == (True, True, False)


def test_the_aligned_listing_can_be_pseudo_code():
    result = run("diff", cubin(), cubin("-DCALLEE=5"), "-f", "calls", "--pseudo")
    [changed] = [line for line in result.out.splitlines() if line.startswith("~")]
    assert "* 5" in changed.partition("│")[2]
    assert "FMUL" not in result.out
    assert run("diff", cubin(), cubin(), "--pseudo").status == 2
