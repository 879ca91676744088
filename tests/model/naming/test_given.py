import os
import shutil
import struct

import pytest

import sassview
from sassview.errors import SelectionError
from sassview.model.naming import chosen, cuda_statements, cuda_text, given, ptx_text, python_text
from sassview.model.naming.assignments import Step
from sassview.model.naming.chosen import Change
from sassview.model.naming.subjects import Kind, Origin, Subject
from sassview.model.scenario import binding, typed
from sassview.sass.semantics import types
from support import build

SOURCE = build.KERNELS / "named.cu"
# By C's rules, worked out by hand.
PROBLEM = {0: "flag", 8: "input", 16: "extent.rows", 20: "extent.columns", 48: "scale"}
PROBLEM |= {24 + 8 * at: f"strides[{at}]" for at in range(3)}


@pytest.fixture
def analysed(tmp_path):
    """Opens a copy of the cubin, which is newer than the source unless it is `stale`."""
    opened = []

    def analyse(name, *flags, stale=False, **beside):
        path = shutil.copy(build.nvcc("named.cu", "-cubin", "-arch=sm_90", *flags), tmp_path / "k.cubin")
        if stale:
            os.utime(path, (1e9, 1e9))
        for suffix, text in beside.items():
            (tmp_path / f"k.{suffix}").write_text(text)
        opened.append(sassview.open(path))
        return opened[-1].function(name).analyse()

    yield analyse
    for each in opened:
        each.close()


def named_opcodes(analysis):
    code = analysis.listing.instructions
    return {(each.name, code[row].opcode) for (row, _), each in given.suggested(analysis).items()}


@pytest.mark.parametrize(("flag", "origin"), [("-lineinfo", Origin.SOURCE), ("-G", Origin.DEBUG)])
def test_an_extern_c_kernel_gets_names_types_and_fields(analysed, flag, origin):
    problem, out, packed, unnamed, bias = given.declared(analysed("scale_rows", flag))
    assert {at: each.name.removeprefix("problem.") for at, each in problem.fields.items()} == PROBLEM
    assert problem.fields[8][3:6] == (types.F16, True, 2)
    assert out[:6] == ("out", 8, origin, types.F32, True, 4)
    assert (packed.name, 0 in packed.fields) == ("packed", False)  # bit fields
    assert unnamed[:4] == ("param3", 2, Origin.PLACE, types.U16)
    assert bias.fields[8].name == "bias.z"


def test_the_signature_gives_a_template_its_types(analysed):
    assert [(each.name, each.type) for each in given.declared(analysed("dot_rows"))][3:] == [
        ("param3", types.S32),
        ("param4", types.F32),
    ]
    assert given.declared(analysed("dot_rows", "-lineinfo"))[4][::3][:2] == ("gain", types.F32)


def test_only_the_result_of_a_statement_gets_its_name(analysed):
    """`fused` is merged into the next sum, and the pointers that step with `k` are the compiler's."""
    assert named_opcodes(analysed("dot_rows", "-lineinfo")) == {
        ("lane", "LOP3"),
        ("row", "LEA"),
        ("k", "VIADD"),
        ("weight", "LDG"),
        ("sum", "FFMA"),
        ("part", "FADD"),
        ("shifted", "FFMA"),
    }
    assert named_opcodes(analysed("traps", "-lineinfo")) == set()


def test_a_source_that_is_newer_than_the_build_names_no_value_and_no_field(analysed):
    assert named_opcodes(analysed("dot_rows", "-lineinfo", stale=True)) == set()
    assert given.declared(analysed("scale_rows", "-lineinfo", stale=True))[0].fields == {}


def test_the_register_map_names_no_temporary_that_only_shares_the_register(analysed):
    found = named_opcodes(analysed("dot_rows", "-G"))
    assert {("fused", "FMUL"), ("shifted", "FADD"), ("weight", "LD")} <= found
    assert ("shifted", "I2FP") not in found


def test_param_takes_fields_and_the_users_names(analysed):
    analysis = analysed("scale_rows", "-lineinfo")
    chosen.save(analysis, Change(Subject(Kind.PARAMETER, 3), "", "spare"))
    launch = typed.launch(parameters=["problem.scale=2", "problem.strides[1]=0x500000007", "spare=9"])
    assert binding.bound(analysis, launch) == {
        "problem+48": int.from_bytes(struct.pack("<f", 2), "little"),
        "problem+32": 7,
        "problem+36": 5,
        "param3": 9,
    }
    with pytest.raises(SelectionError, match=r"problem\+0"):
        binding.bound(analysis, typed.launch(parameters=["problem.flag=1"]))


def test_a_parameter_keeps_its_name_in_a_later_build_of_the_same_file(analysed):
    number = Subject(Kind.PARAMETER, 3)
    chosen.save(analysed("dot_rows"), Change(number, "", "width"), Change(Subject(Kind.LABEL, 1), "", "top"))
    later = analysed("dot_rows", "-Xptxas=-O0")
    assert chosen.load(later) == {number: "width"}
    assert chosen.load(analysed("scale_rows")) == {}
    chosen.save(later, Change(number, "width", ""))
    assert chosen.load(later) == {}


def ir(arguments):
    line = SOURCE.read_text().splitlines().index("        x[threadIdx.x];") + 1
    return f"""#loc = loc("{SOURCE.as_posix()}":1:0)
module {{
  tt.func public @twice({arguments}) attributes {{noinline = false}} {{
    %tile = tt.addptr %data, %0 : tensor<32x!tt.ptr<f32>>, tensor<32xi32> loc(#loc3)
    %tile_0 = tt.load %tile : tensor<32x!tt.ptr<f32>> loc(#loc3)
    tt.store %1, %tile_0 : tensor<32x!tt.ptr<f32>> loc(#loc2)
  }} loc(#loc)
}} loc(#loc)
#loc1 = loc("{SOURCE.as_posix()}":{line}:11)
#loc2 = loc("{SOURCE.as_posix()}":{line - 1}:4)
#loc3 = loc("tile"(#loc1))
"""


def test_tritons_files_name_the_arguments_that_fit_the_cubin(analysed):
    fitting = '%data: !tt.ptr<bf16> {tt.divisibility = 16 : i32} loc("data"(#loc)), %N: i32 loc("N"(#loc))'
    found = given.declared(analysed("twice", ttir=ir(fitting)))
    assert [each.name for each in found] == ["data", "N", "global_scratch", "profile_scratch"]
    assert found[0][2:6] == (Origin.TRITON, types.BF16, True, 2)
    other = given.declared(analysed("twice", ttir=ir(fitting.replace("N: i32", "N: i64"))))
    assert {each.origin for each in other} == {Origin.PLACE}


def test_tritons_named_locations_name_the_last_operation(analysed):
    analysis = analysed("twice", "-lineinfo", source=ir("%arg0: !tt.ptr<f32>, %arg1: i32"))
    loads = [each.opcode for each in analysis.listing.instructions].index("LDG")
    assert analysis.listing.sources[loads] != analysis.listing.sources[loads + 2]
    assert named_opcodes(analysis) == {("tile", "LDG")}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("float y = a * (b + c);", ("y", Step.MULTIPLY)),
        ("if (n > 1) local += in[i + 1] * 2;", ("local", Step.ADD)),
        ("const int y = (int)in[i * 4];  // z = 1", ("y", Step.LOAD)),
        ("held[1] = -a << 2;", ("held", Step.SHIFT)),
        ("in[i] = a + b;", None),
        ("tile[i] = a + b;", None),
        ("unknown = a + b;", None),
        ("int y = a + b, z = a - b;", None),
        ("int y = a + b; f(y);", None),
        ("int y = in[i++] + 1;", None),
        ("int y = f(a, &b) + 1;", None),
    ],
)
def test_a_line_assigns_one_name_that_is_not_in_memory(line, expected):
    text = f"void f(float *in) {{\n__shared__ int tile[9];\nfloat local, held[2];\n{line}\n}}"
    found = cuda_statements.Statements(text).get(4)
    assert (found and (found.name, found.step)) == expected


@pytest.mark.parametrize(
    "definition",
    [
        "struct S : Base { int a; };",
        "struct S { int a;\n#if X\nint b;\n#endif\n};",
        "struct S { alignas(8) int a; };",
        "struct S { int a; FIELD(b); };",
        "struct S { Unknown a; };",
        "struct S { int a[N]; };",
        "#pragma pack(1)\nstruct S { char a; int b; };",
        "namespace x { struct S { int a; }; } struct S { float b; };",
    ],
)
def test_a_structure_whose_layout_is_in_doubt_has_no_fields(definition):
    assert cuda_text.Types(definition).shape("S").fields == ()


def test_ptx_and_python_declare_parameters():
    ptx = ".entry k(.param .u64 .ptr .align 1 k_param_0, // a, b\n .param .f32 gain, .param .b8 s[8]) {"
    found = [(name, shape.pointer, shape.type) for name, shape in ptx_text.arguments(ptx, "k")]
    assert found == [("", True, None), ("gain", False, types.F32), ("s", None, None)]
    python = "@jit\ndef k(x, N: tl.constexpr, n=1):\n    y = tl.load(x +\n        n)\n"
    assert python_text.parameters(python, "k", 2) == ["x", "n"]
    assert {line: each[:3] for line, each in python_text.statements(python).items()} == dict.fromkeys(
        (3, 4), ("y", 3, Step.LOAD)
    )
