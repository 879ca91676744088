"""Loads cubins and launches their kernels, with nothing but the driver."""

import ctypes
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

BUFFER = 4 << 20


class Driver:
    def __init__(self) -> None:
        self._cuda, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        self.call("cuCtxSetCurrent", context)

    def call(self, name: str, *arguments: object) -> None:
        if status := getattr(self._cuda, name)(*arguments):
            raise RuntimeError(f"{name} failed with {status}")

    def buffer(self) -> ctypes.c_uint64:
        self.call("cuMemAlloc_v2", ctypes.byref(address := ctypes.c_uint64()), ctypes.c_size_t(BUFFER))
        return address

    def clear(self, buffer: ctypes.c_uint64) -> None:
        self.call("cuMemsetD8_v2", buffer, 0, ctypes.c_size_t(BUFFER))

    def upload(self, array: np.ndarray) -> ctypes.c_uint64:
        self.call("cuMemcpyHtoD_v2", buffer := self.buffer(), array.tobytes(), ctypes.c_size_t(array.nbytes))
        return buffer

    def download(self, buffer: ctypes.c_uint64, words: int) -> np.ndarray:
        array = np.empty(words, np.uint32)
        self.call(
            "cuMemcpyDtoH_v2", ctypes.c_void_p(array.ctypes.data), buffer, ctypes.c_size_t(array.nbytes)
        )
        return array

    def kernels(self, cubin: str | bytes) -> dict[str, ctypes.c_void_p]:
        module, count, name, found = ctypes.c_void_p(), ctypes.c_uint(), ctypes.c_char_p(), {}
        self.call(
            "cuModuleLoadData",
            ctypes.byref(module),
            cubin if isinstance(cubin, bytes) else Path(cubin).read_bytes(),
        )
        self.call("cuModuleGetFunctionCount", ctypes.byref(count), module)
        functions = (ctypes.c_void_p * count.value)()
        self.call("cuModuleEnumerateFunctions", functions, count, module)
        for function in map(ctypes.c_void_p, functions):
            self.call("cuFuncLoad", function)
            self.call("cuFuncGetName", ctypes.byref(name), function)
            found[(name.value or b"").decode()] = function
        return dict(sorted(found.items()))

    def launch(
        self, function: ctypes.c_void_p, grid: Sequence[int], block: Sequence[int], *values: Any
    ) -> None:
        arguments = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
        self.call(
            "cuLaunchKernel", function, *(*grid, 1, 1)[:3], *(*block, 1, 1)[:3], 0, None, arguments, None
        )
        self.call("cuCtxSynchronize")
