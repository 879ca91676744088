"""CUDA to PTX through NVRTC 12.9, because no wheel holds an nvcc of that version."""

import ctypes
from pathlib import Path

from support.store import wheel_file

WHEEL = "nvidia-cuda-nvrtc-cu12==12.9.86"


def compile_to_ptx(source: Path, *options: str) -> bytes:
    # NVRTC opens its builtins by soname, which works only once they are loaded.
    ctypes.CDLL(str(wheel_file(WHEEL, "libnvrtc-builtins.so.12.9")))
    nvrtc = ctypes.CDLL(str(wheel_file(WHEEL, "libnvrtc.so.12")))
    program = ctypes.c_void_p()

    def result(name: str) -> bytes:
        size = ctypes.c_size_t()
        getattr(nvrtc, f"nvrtcGet{name}Size")(program, ctypes.byref(size))
        buffer = ctypes.create_string_buffer(size.value)
        getattr(nvrtc, f"nvrtcGet{name}")(program, buffer)
        return buffer.value

    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.read_bytes(), bytes(source), 0, None, None)
    try:
        argv = (ctypes.c_char_p * len(options))(*(option.encode() for option in options))
        if nvrtc.nvrtcCompileProgram(program, len(options), argv) != 0:
            raise RuntimeError(f"NVRTC failed on {source.name}:\n{result('ProgramLog').decode()}")
        return result("PTX")
    finally:
        nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
