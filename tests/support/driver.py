"""What the CUDA driver says about occupancy. It needs only the standard library, and launches nothing."""

import ctypes
import itertools

_MAJOR, _MINOR, _OPT_IN_SHARED = 75, 76, 97  # attributes of a device
_STATIC_SHARED, _DYNAMIC_SHARED = 1, 8  # and of a function
BLOCKS = (1, 32, 33, 64, 96, 128, 192, 256, 384, 512, 768, 1024)
# Many of these lie just at a step, or a byte past it, where 1,024 bytes counted twice or never would show.
DYNAMIC = (0, 1, 4096, 6272, 6273, 13568, 13569, 28160, 28161, 49152, 76800, 76801, 115712, 115713, 232448)


class Driver:
    """Raises OSError where there is no driver or no GPU."""

    def __init__(self):
        self._cuda = ctypes.CDLL("libcuda.so.1")
        self._call("cuInit", 0)
        self._call("cuCtxSetCurrent", self._get(ctypes.c_void_p, "cuDevicePrimaryCtxRetain", 0))
        self.sm = 10 * self._attribute(_MAJOR) + self._attribute(_MINOR)

    def _call(self, name, *arguments):
        if status := getattr(self._cuda, name)(*arguments):
            raise OSError(f"{name} returned {status}")

    def _get(self, kind, name, *arguments):
        self._call(name, ctypes.byref(result := kind()), *arguments)
        return result

    def _attribute(self, number):
        return self._get(ctypes.c_int, "cuDeviceGetAttribute", number, 0).value

    def answers(self, cubin, name):
        """Block size, dynamic shared memory and resident blocks, over a grid."""
        module = self._get(ctypes.c_void_p, "cuModuleLoadData", cubin)
        kernel = self._get(ctypes.c_void_p, "cuModuleGetFunction", module, name.encode())
        static = self._get(ctypes.c_int, "cuFuncGetAttribute", _STATIC_SHARED, kernel).value
        self._call("cuFuncSetAttribute", kernel, _DYNAMIC_SHARED, self._attribute(_OPT_IN_SHARED) - static)
        ask = "cuOccupancyMaxActiveBlocksPerMultiprocessor"
        return [
            (block, dynamic, self._get(ctypes.c_int, ask, kernel, block, ctypes.c_size_t(dynamic)).value)
            for block, dynamic in itertools.product(BLOCKS, DYNAMIC)
        ]
