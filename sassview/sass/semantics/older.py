"""Opcodes that only GPUs before sm_70 have, and their condition code. Few have their values modelled."""

import re

from sassview.sass.form import Form
from sassview.sass.registers import CC
from sassview.sass.semantics import bitwise, build, control, layouts, predicates
from sassview.sass.semantics.effects import Flow, Set
from sassview.sass.semantics.entry import Category, Entry
from sassview.sass.semantics.reader import Reader
from sassview.sass.semantics.types import S32, U32

_SETS_CC = re.compile(r"R(\d+|Z)\.CC")
_ALL_FLAGS = 0xF  # zero, sign, carry and overflow


def mark_condition_code(form: Form) -> None:
    # A wide minimum starts at the upper word, so IMNMX.XHI takes nothing from an earlier one.
    if form.has("X", "XLO", "XMED") or (form.has("XHI") and form.opcode != "IMNMX"):
        form.extra_reads |= CC.mask
    for operand in form.operands:
        if _SETS_CC.fullmatch(operand.text):
            form.extra_writes |= CC.mask
        elif operand.text == "CC" and form.opcode == "R2P":
            form.extra_writes |= CC.mask
            if (form.immediate(-1) or 0) & _ALL_FLAGS != _ALL_FLAGS:  # some flags may keep their values
                form.extra_reads |= CC.mask
        elif operand.text.partition(".")[0] == "CC" and operand.text not in ("CC.T", "CC.F"):
            form.extra_reads |= CC.mask


@Entry("IADD32I", "Adds a 32-bit constant to an integer.", None, before_volta=True)
def _add_constant(r: Reader) -> list[Set]:
    return r.set(build.add(*r.values(U32, U32)))


@Entry(
    "ISCADD",
    "Shifts an integer left and adds another, most often to make an address.",
    None,
    before_volta=True,
)
@Entry("ISCADD32I", "Shifts an integer left and adds a 32-bit constant.", None, before_volta=True)
def _shift_and_add(r: Reader) -> list[Set]:
    a, b, count = r.values(U32, U32, U32)
    return r.set(build.add(build.shift_left(a, count), b))


@Entry("SHL", "Shifts to the left.", "alu", uniform=True, before_volta=True)
@Entry("SHR", "Shifts to the right.", "alu", uniform=True, before_volta=True)
def _shift(r: Reader) -> list[Set]:
    left = r.form.opcode.endswith("L")
    value, count = r.values(U32 if left or r.take("U32") else S32, U32)
    count = bitwise.count(count, 32, True) if r.take("W") else count
    return r.set(build.shift_left(value, count) if left else build.shift_right(value, count))


@Entry(
    "LOP",
    "Combines two values bit by bit.",
    "alu",
    layouts.predicates_before_result,
    uniform=True,
    before_volta=True,
)
@Entry(
    "LOP32I", "Combines a value with a 32-bit constant, bit by bit.", None, uniform=True, before_volta=True
)
def _logic(r: Reader) -> list[Set]:
    a, b = r.values(U32, U32)
    return r.set(b if r.take("PASS_B") else build.bitwise(r.choose(predicates.JOINS), a, b))


def _double_layout(form: Form) -> None:
    form.widen_registers(2)


def _double_set_layout(form: Form) -> None:
    form.widen(1, 2, 2)


Entry("FADD32I", "Adds a 32-bit constant to a float.", None).add()
Entry("FMUL32I", "Multiplies a float by a 32-bit constant.", None).add()
Entry("FFMA32I", "Multiplies a float by a 32-bit constant and adds another, rounding once.", None).add()
Entry("FCMP", "Takes one of two values, by comparing a float with zero.", None).add()
Entry("RRO", "Brings an argument into the range that the following MUFU needs.", None).add()
Entry("HADD2_32I", "Adds a constant pair to a pair of 16-bit floats.", None).add()
Entry("HMUL2_32I", "Multiplies a pair of 16-bit floats by a constant pair.", None).add()
Entry("HFMA2_32I", "Multiplies a pair of 16-bit floats by a constant pair, and adds another.", None).add()
Entry("IMUL32I", "Multiplies an integer by a 32-bit constant.", None).add()
Entry("IMAD32I", "Multiplies an integer by a 32-bit constant, and adds another.", None).add()
Entry(
    "XMAD", "Multiplies two 16-bit halves and adds a 32-bit integer; three of them make a full product.", None
).add()
Entry("ICMP", "Takes one of two values, by comparing an integer with zero.", None).add()
Entry("BFE", "Takes a field of bits out of a register.", None).add()
Entry("BFI", "Puts a field of bits into a register.", None).add()
Entry("PSET", "Combines predicates, and writes the answer to a register.", None).add()
Entry("CSET", "Tests the condition code, and writes the answer to a register.", None).add()
Entry("VADD", "Adds chosen bytes or halves of two registers.", None).add()
Entry("VMAD", "Multiplies chosen bytes or halves of two registers, and adds a third.", None).add()
Entry("VMNMX", "Takes the smaller or larger of chosen bytes or halves of two registers.", None).add()
Entry("VSET", "Compares chosen bytes or halves, and writes the answer to a register.", None).add()
Entry("VSHL", "Shifts a chosen byte or half to the left.", None).add()
Entry("VSHR", "Shifts a chosen byte or half to the right.", None).add()
Entry("ISET", "Compares two integers, and writes the answer to a register.", "alu").add()
Entry(
    "IDP4A", "Multiplies packed small integers in pairs, and adds the products to a 32-bit sum.", "imad"
).add()
Entry(
    "PSETP",
    "Combines predicates, and writes the answer to a predicate.",
    None,
    layouts.two_results,
    uniform=True,
).add()
Entry(
    "CSETP", "Tests the condition code, and writes the answer to a predicate.", None, layouts.two_results
).add()
Entry(
    "VSETP",
    "Compares chosen bytes or halves, and writes the answer to a predicate.",
    None,
    layouts.two_results,
).add()
Entry(
    "DMNMX",
    "Takes the smaller of two 64-bit floats if the predicate is true, and else the larger.",
    "fp64",
    _double_layout,
    Category.DOUBLE,
).add()
Entry(
    "DSET",
    "Compares two 64-bit floats, and writes the answer to a register.",
    None,
    _double_set_layout,
    Category.DOUBLE,
).add()
control.entry("SSY", "Records the label at which threads that diverge meet again.", None).add()
control.entry("PBK", "Records the label at which threads leave a loop.", None).add()
control.entry("PCNT", "Records the label at which a loop continues.", None).add()
control.entry("PRET", "Records where the next call through a pointer returns to.", None).add()
control.entry(
    "SYNC", "Goes to the label that SSY recorded, and waits there for the other threads.", None, Flow.JUMP
).add()
control.entry("BRK", "Leaves a loop for the label that PBK recorded.", None, Flow.JUMP).add()
control.entry("CONT", "Goes to the label that PCNT recorded.", None, Flow.JUMP).add()
control.entry("CAL", "Calls a nearby function.", None, Flow.CALL).add()
control.entry("JCAL", "Calls a function at an absolute address.", None, Flow.CALL).add()
control.entry(
    "KIL", "Ends the thread, and discards its results.", None, Flow.EXIT, category=Category.OTHER
).add()
control.entry(
    "SAM",
    "Undocumented; it comes before code in which each group of four threads works out a gradient.",
    None,
    category=Category.OTHER,
).add()
control.entry("RAM", "Undocumented; it ends the stretch that SAM began.", None, category=Category.OTHER).add()
