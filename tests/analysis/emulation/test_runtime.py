"""printf, assert, malloc and free. Expected texts are those of C's printf."""

import struct

import pytest

from sassview.analysis.emulation import runtime
from sassview.analysis.emulation.setup import Buffer, Pointer
from support.emulated import START, ran
from support.machine import held, said

PRINT = START + "LDC.64 R4, c[0x0][0x210]; IADD3 R6, R4, 0x100, RZ; MOV R7, R5; CALL.ABS.NOINC `(vprintf)"
MALLOC, FREE, ONE = "CALL.ABS.NOINC `(malloc);", "CALL.ABS.NOINC `(free);", (1, 1, 1)


def printed(form, codes="", *values, threads=1):
    """A value that is text becomes a pointer to it."""
    data = form.encode().ljust(256, b"\0") + struct.pack(
        codes, *(0 if isinstance(each, bytes) else each for each in values)
    )
    texts = {
        256 + struct.calcsize(codes[: at + 1]) - 8: Pointer(Buffer("text", len(each) + 1, each))
        for at, each in enumerate(values)
        if isinstance(each, bytes)
    }
    found = ran(PRINT, data=Buffer("data", len(data), data, texts), block=(threads, 1, 1))
    assert (found.finished, found.hazards) == (True, [])
    return found


@pytest.mark.parametrize(
    ("form", "codes", "values", "text"),
    [
        ("100%% %y", "", (), "100% %y"),
        (
            "%d %i %u %d %d",
            "iiiii",
            (-1, 2**31 - 1, -1, -(2**31), 2**30),
            "-1 2147483647 4294967295 -2147483648 1073741824",
        ),
        (
            "%hhd %hhu %hd %hu %hhd %c",
            "iiiiii",
            (0x180, 0x3FF, 0x18000, -1, 0x7F, 0x1C1),
            "-128 255 -32768 65535 127 Á",
        ),
        (
            "%d %ld %d %llu %zx %jd %td",
            "iqiqqqq",
            (1, -(2**63), 3, -1, 2**40, 2**62, -2),
            f"1 {-(2**63)} 3 {2**64 - 1} 10000000000 {2**62} -2",
        ),
        ("%#o %#x %X %+d % d", "iiiii", (8, 255, 171, 5, 6), "010 0xff AB +5  6"),
        ("%#x %#o [%#5o|%#.4o|%#05x] %o", "iiiiii", (0, 0, 8, 8, 10, 8), "0 0 [  010|0010|0x00a] 10"),
        ("%#X %#x %#o %#o", "iiii", (171, 1, 1, 64), "0XAB 0x1 01 0100"),
        ("[%5d|%-5d|%05d|%.3d|%1d]", "iiiii", (42,) * 5, "[   42|42   |00042|042|42]"),
        ("[%*d|%*d|%.*f|%.*f]", "iiiiidid", (4, 7, -4, 7, 1, 2.75, -1, 0.5), "[   7|7   |2.8|0.500000]"),
        (
            "%.f %.2e %g %G %F",
            "ddddd",
            (2.7, 1234.5, 0.0001, 1e-10, float("inf")),
            "3 1.23e+03 0.0001 1E-10 INF",
        ),
        ("%a %A %8a", "ddd", (1.0, 10.5, -0.5), "0x1p+0 0X1.5P+3  -0x1p-1"),
        ("%p %7p %s", "QQQ", (0xAB0, 0, 0), "0xab0   (nil) (null)"),
        ("%c[%s|%5s|%-4.2s]", "iQQQ", (65, b"x\xff", b"abc", b"abc"), "A[x\ufffd|  abc|ab  ]"),
        ("%9999d%.9999d", "ii", (1, 2), " " * 4095 + "1" + "0" * 4095 + "2"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_printf_formats_as_c_does_and_gives_the_number_of_its_arguments(form, codes, values, text):
    found = printed(form, codes, *values)
    assert (found.machine.runtime.output, held(found, 4)[0]) == ([text], len(values))
    assert held(found, 5) == held(found, 3)


@pytest.mark.parametrize(("most", "lines", "is_cut"), [(12, 4, False), (9, 4, True), (8, 3, True)])
def test_output_ends_with_the_line_that_passes_the_limit(monkeypatch, most, lines, is_cut):
    monkeypatch.setattr(runtime, "MOST_OUTPUT", most)
    found = printed("%d\n", "i", 12, threads=4)
    assert (found.machine.runtime.output, bool(found.machine.state.notes)) == (["12\n"] * lines, is_cut)
    assert held(found, 4)[:4] == [1] * lines + [0] * (4 - lines)


def test_output_is_cut_after_8_mib():
    found = printed("%4096d" * 32, "32i", *range(32), threads=66)
    assert len(found.machine.runtime.output) == 65
    assert list(found.machine.state.notes) == ["The output is cut off after 8 MiB."]


def test_a_text_on_the_stack_is_each_threads_own():
    source = (
        "MOV R4, 0xfffbf0; MOV R5, 0x7ff2; IADD3 R8, R0, 0x61, RZ; STL [R4], R8; CALL.ABS.NOINC `(vprintf)"
    )
    assert ran(START + source, block=(3, 1, 1)).machine.runtime.output == ["a", "b", "c"]


def test_a_failed_assertion_ends_the_launch_and_names_its_first_thread():
    source = (
        "ISETP.GE.AND P0, PT, R0, 0x3d, PT; LDC.64 R4, c[0x0][0x210]; IADD3 R6, R4, 0x6, RZ; "
        "MOV R7, R5; MOV R8, 0x11; MOV R9, 0x1; @P0 CALL.ABS.NOINC `(__assertfail)"
    )
    found = ran(START + source, data=b"i < n\0k.cu\0")
    assert said(found) == ["trap: Thread 61 of block 0 fails the assertion `i < n` at k.cu:17."]
    assert (found.finished, found.hazards[0].count) == (False, 3)


@pytest.mark.parametrize(
    ("size", "served"), [(2**21, 4), (2**21 + 1, 3), (2**23, 1), (2**23 + 1, 0), (3 * 2**20, 2)]
)
def test_the_heap_has_8_mib_and_takes_back_what_is_freed(size, served):
    allocate = f"MOV R4, {size:#x}; MOV R5, RZ; {MALLOC}"
    for source in (allocate, allocate + FREE + allocate):
        found = ran(source, block=(5, 1, 1))
        addresses = [low + 2**32 * high for low, high in zip(held(found, 4), held(found, 5), strict=True)][:5]
        buffers = [found.machine.state.memory.region_at(each).buffer for each in addresses[:served]]
        assert [(each.size, each.unset) for each in buffers] == [(size, True)] * served
        assert (addresses[served:], found.hazards) == ([0] * (5 - served), [])


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (
            FREE + FREE,
            "frees byte 0 of the block that thread 0 of block 0 got from malloc, which malloc has not given",
        ),
        ("IADD3 R4, R4, 0x4, RZ;" + FREE, "frees byte 4 of"),
        (FREE + "LDG.E R0, [R4.64]", "which has been freed"),
    ],
)
def test_a_block_is_freed_once_by_its_own_pointer(source, words):
    [found] = said(ran(f"MOV R4, 0x10; {MALLOC} {source}", block=ONE))
    assert words in found
