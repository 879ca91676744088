import re
import shutil

import pytest

import sassview
from support import build, tools
from support.cli import run
from support.store import ROOT

ADD = ROOT / "resources/examples/add.sass"

INSTRUCTION_KEYS = {"address", "text", "reads", "writes", "live", "exact", "source"}
CONTROL_KEYS = {"stall", "write_barrier", "read_barrier", "waits", "waits_for"}


@pytest.fixture(params=["nvcc 13 sm_90", "nvcc 13 sm_120", "ptxas 12.9 sm_90"])
def cubin(request):
    arch = request.param.split()[-1]
    old = request.param.startswith("ptxas")
    return build.cuda12("basic.cu", arch) if old else build.nvcc("basic.cu", "-cubin", f"-arch={arch}")


def without_label_numbers(instructions):
    """nvdisasm numbers labels across all the functions of a run."""
    labels = {}
    return [
        (address, re.sub(r"\.L_x_\d+", lambda m: labels.setdefault(m[0], f"L{len(labels)}"), text))
        for address, text in instructions
    ]


def test_the_text_and_the_encodings_are_those_of_nvdisasm(cubin):
    whole = tools.output("nvdisasm", "-c", "-hex", cubin)
    for name, *_ in tools.resource_usage(cubin):
        theirs, result = tools.section(whole, name), run("sass", cubin, "-f", name, "--hex")
        assert result.status == 0
        assert all(" warns: " in line for line in result.err.splitlines())
        ours = tools.instructions(result.out)
        assert ours
        assert without_label_numbers(ours) == without_label_numbers(tools.instructions(theirs))
        word = re.compile(r"/\* (?:0x)?([0-9a-f]{16})(?: (?:0x)?([0-9a-f]{16}))? \*/")
        assert "".join(map("".join, word.findall(result.out))) == "".join(map("".join, word.findall(theirs)))


def test_json_has_the_documented_keys_and_the_row_of_list(cubin):
    result = run("sass", cubin, "-f", "vector_add", "--json").json
    assert [result["function"]] == run("list", cubin, "-f", "vector_add", "--json").json["functions"]
    rows = result["instructions"]
    assert all(row.keys() >= INSTRUCTION_KEYS | CONTROL_KEYS for row in rows)
    assert [row["address"] for row in rows] == list(range(0, result["function"]["code_bytes"], 16))
    [add] = [row for row in rows if row["text"].startswith("FADD")]
    written, *read = re.findall(r"R\d+", add["text"])
    assert (add["writes"], set(add["reads"]), add["exact"]) == ([written], set(read), True)
    assert set(add["live"]) >= {written, *read}
    assert [rows[address // 16]["text"][:3] for address in add["waits_for"]] == ["LDG", "LDG"]


@pytest.mark.parametrize("form", ["count", "narrow", "wide"])
def test_life_ranges_line_up_behind_unwrapped_instructions(monkeypatch, form):
    monkeypatch.setenv("COLUMNS", "40")
    command = ("sass", build.nvcc("basic.cu", "-cubin", "-arch=sm_90"), "-f", "nested")
    out = run(*command, "--life-ranges", form).out
    assert tools.instructions(out) == tools.instructions(run(*command).out)
    table = [line for line in out.splitlines() if "// |" in line]
    assert len(table) > len(tools.instructions(out))
    assert len({(line.index("// |"), len(line)) for line in table}) == 1
    assert "GPR" in table[0]
    assert ("^" in out) == (form != "count")


def test_lines_are_those_of_nvdisasm():
    cubin = build.nvcc("similar_names.cu", "-cubin", "-arch=sm_90", "-lineinfo")
    theirs = tools.section(tools.output("nvdisasm", "-c", "-g", cubin), "add_two")
    ours = run("sass", cubin, "-f", "add_two", "--lines").out
    assert set(re.findall("//## File.*", ours)) == set(re.findall("//## File.*", theirs)) != set()


def test_missing_line_information_is_explained():
    result = run("sass", build.nvcc("basic.cu", "-cubin", "-arch=sm_90"), "-f", "nested", "--lines")
    assert result.status == 0
    assert "-lineinfo" in result.err


def test_a_single_kernel_needs_no_choice(tmp_path):
    path = shutil.copy(build.nvcc("long_name.cu", "-cubin", "-arch=sm_90"), tmp_path / "我的 内核")
    status, out, err = run("sass", path)
    assert (status, err) == (0, "")
    assert "EXIT" in out


def test_the_architecture_taken_is_named_on_standard_error():
    targets = (f"-gencode=arch=compute_{sm},code=sm_{sm}" for sm in ("120", "80", "90a"))
    result = run("sass", build.nvcc("basic.cu", "-fatbin", *targets), "-f", "nested", "--json")
    assert result.json["function"]["arch"] == "sm_120"
    assert "sm_120" in result.err


def test_a_printed_candidate_can_be_pasted_back():
    cubin = build.nvcc("basic.cu", "-cubin", "-arch=sm_90")
    status, out, err = run("sass", cubin, "-f", "reduce")
    assert (status, out) == (2, "")
    candidates = [line.split("  # ") for line in err.splitlines()[1:]]
    assert len(candidates) == 2
    for options, name in candidates:
        assert name in run("sass", cubin, *options.split(), "--json").json["function"]["demangled"]


def test_columns_hold_the_figures_that_json_has_elsewhere():
    command = (
        "sass",
        ROOT / "resources/examples/spills.fatbin",
        "--arch",
        "90",
        "--columns",
        "stall, live,spill",
    )
    rows, out = run(*command, "--json").json["instructions"], run(*command).out
    lines = [line for line in out.splitlines() if line.startswith("    /*")]
    assert '"SpillRefill"' in out
    for row, line in zip(rows, lines, strict=True):
        expected = {"stall": row["stall"], "live": sum(name[0] == "R" for name in row["live"])}
        expected |= {"spill": 1} if "SpillRefill" in line else {}
        assert row["columns"] == expected
        assert {name: int(value) for name, value in re.findall(r"/\* (\w+) +(\d+) \*/", line)} == expected
    assert len({line.index("/* stall") for line in lines}) == 1


def test_an_unknown_column_value_is_null_and_the_reason_is_given(tmp_path):
    (path := tmp_path / "plain.sass").write_text(run("sass", ADD, "--columns", "live").out)
    result = run("sass", path, "--columns", "stall", "--json")
    assert [row["columns"] for row in result.json["instructions"][:2]] == [{"stall": None}] * 2
    assert "lacks some or all encodings" in result.err
    assert "/* stall ? */" in run("sass", path, "--columns", "stall").out


def test_a_wrong_column_name_gets_the_list_of_names():
    result = run("sass", ADD, "--columns", "live,stals")
    assert (result.status, result.out) == (2, "")
    assert "'stals' is not one of live, spill, stall" in result.err


def test_a_picture_has_the_chosen_columns(tmp_path):
    for name, flags in (("with.svg", ["--columns", "stall"]), ("without.svg", [])):
        assert run("sass", ADD, "-o", tmp_path / name, *flags).status == 0
        assert (">stall<" in (tmp_path / name).read_text()) == bool(flags)


def vector_add(*arguments):
    return run(
        "sass", build.nvcc("basic.cu", "-cubin", "-arch=sm_90", "-lineinfo"), "-f", "vector_add", *arguments
    )


def test_pseudo_code_reads_as_the_source(tmp_path):
    rows = vector_add("--pseudo", "--json").json["instructions"]
    assert [re.sub(r"f\d", "f", each["pseudo"]) for each in rows if not each["folded"]][1:] == [
        "if (i >= n) return",
        "f = a[i]",
        "f = b[i]",
        "sum[i] = f + f",
        "return",
    ]
    text = vector_add("--pseudo").out
    assert re.search(r"STG\.E .*; +// sum\[i\] = ", text)
    assert re.search(r"S2R R\d, SR_TID.X ; +// \(\w+ = threadIdx.x\)", text)
    (tmp_path / "saved.sass").write_text(text)
    again = run("sass", tmp_path / "saved.sass", "--json").json["instructions"]
    assert [each["text"] for each in again] == [each["text"] for each in rows]


def test_a_slice_has_only_its_rows_and_an_expression():
    rows = vector_add("--json").json["instructions"]
    [store] = (each for each in rows if each["text"].startswith("STG"))
    found = vector_add("--slice", hex(store["address"]), "--json").json
    left_out = {each["text"].split()[0] for each in rows if each not in found["instructions"]}
    assert left_out == {"LDC", "ULDC", "ISETP.GE.AND", "@P0", "EXIT", "BRA", "NOP"}
    assert re.fullmatch(r"sum\[i\] = b\[i\] \+ a\[i\], where i = block.* \+ threadIdx.x", found["expression"])
    pointer = re.search(r"\[(R\d+)\.64", store["text"])[1]
    address = vector_add("--slice", f"{store['address']:x}:{pointer.lower()}", "--json").json
    assert not any(each["text"].startswith(("LDG", "FADD")) for each in address["instructions"])
    assert "&sum[" in address["expression"]
    load = next(each["address"] for each in rows if each["text"].startswith("LDG"))
    onward = vector_add("--slice", hex(load), "--forward", "--json").json["instructions"]
    assert [each["text"][:3] for each in onward] == ["LDG", "FAD", "STG"]
    with sassview.open(build.nvcc("basic.cu", "-cubin", "-arch=sm_90", "-lineinfo")) as binary:
        function = binary.function("vector_add")
        assert function.slice(load, forward=True) == [each["address"] for each in onward]
        assert function.slice(store["address"], register=pointer) == [
            each["address"] for each in address["instructions"]
        ]
        assert function.pseudo == [
            each["pseudo"] for each in vector_add("--pseudo", "--json").json["instructions"]
        ]
        with pytest.raises(sassview.SassviewError, match="No instruction starts at 0x1"):
            function.slice(1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--forward"], "needs --slice"),
        (["--slice", "0x9000"], "outside this function"),
        (["--slice", "0x10:R99"], "holds no value"),
        (["--slice", "0x10", "--range", "0x40:"], "no row of the slice"),
    ],
)
def test_a_wrong_slice_is_refused(arguments, message):
    result = vector_add(*arguments)
    assert (result.status, message in result.err) == (2, True)
