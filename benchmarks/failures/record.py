"""Records a set of failures on an sm_90 GPU: `python -m benchmarks.failures.record SET FOLDER [NAME...]`.

FOLDER/kept goes to tests/recorded/failures/SET. FOLDER/foreign has the dumps that hold PyTorch's code.
"""

import importlib
import lzma
import os
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.failures.case import DUMPS, HANGS, Case
from benchmarks.gpu import scrub

_WORK, _PROGRAMS = Path("/tmp/sassview"), Path(__file__).parents[2] / "tests/kernels/failures"
_LIGHT = "skip_nonrelocated_elf_images,skip_global_memory,skip_shared_memory,skip_local_memory,"
_LIGHT += "skip_constbank_memory"
_SECONDS, _AT_ONCE, _LARGEST = 60, 6, 1 << 29


def _interrupted(command: list[str], environment: dict[str, str], pipe: Path) -> None:
    environment |= {"CUDA_ENABLE_USER_TRIGGERED_COREDUMP": "1", "CUDA_COREDUMP_PIPE": str(pipe)}
    with subprocess.Popen(
        ["timeout", "-s", "KILL", "25", *command], env=environment, cwd=_WORK, stdout=subprocess.PIPE
    ) as program:
        assert program.stdout
        program.stdout.readline()  # it says that it has launched
        time.sleep(0.5)
        subprocess.run(["timeout", "5", "sh", "-c", 'head -c 1M /dev/zero >"$0"', pipe], check=False)
        program.communicate()


def _record(which: str, case: Case, form: str, folder: Path) -> None:
    file, cache = _WORK / case.file(form), _WORK / f"{case.name}.{form}.cache"
    command = [f"./{which}"] if case.family == "cuda" else [sys.executable, f"{which}_frameworks.py"]
    command, environment = [*command, case.name], os.environ | {"TRITON_CACHE_DIR": str(cache)}
    if form in DUMPS + HANGS:
        environment |= {"CUDA_ENABLE_COREDUMP_ON_EXCEPTION": "1", "CUDA_COREDUMP_FILE": str(file)}
        environment |= {"CUDA_COREDUMP_GENERATION_FLAGS": _LIGHT} if "light" in form else {}
    else:
        command = ["compute-sanitizer", "--tool", form, "--show-backtrace", "device", *command]
    if form in HANGS:
        _interrupted(command, environment, file.with_suffix(".pipe"))
    else:
        limited = ["timeout", "-s", "KILL", str(_SECONDS), *command]
        said = subprocess.run(limited, env=environment, cwd=_WORK, capture_output=True, check=False)
        if form not in DUMPS:  # without Python's traceback, or paths of the machine
            asserts = re.findall(rb"(?m)^.*Assertion .*\n", said.stderr)
            file.write_bytes(re.sub(rb"(?m)^.*site-packages.*\n", b"", b"".join(asserts) + said.stdout))
            for cubin in cache.glob("*/*.cubin"):
                (folder / "kept" / f"{case.name}.cubin.xz").write_bytes(lzma.compress(cubin.read_bytes()))
    if not file.exists() or file.stat().st_size > _LARGEST:
        print("Nothing to keep of", file.name)
        return
    data, is_dump = file.read_bytes(), file.suffix == ".core"
    is_foreign = is_dump and case.family == "torch"
    data = (
        scrub.dump(data, (b"" if is_foreign else f"{which}.cu".encode(), b"_frameworks.py"))
        if is_dump
        else data
    )
    (folder / ("foreign" if is_foreign else "kept") / f"{file.name}.xz").write_bytes(
        lzma.compress(data, preset=2)
    )
    file.unlink()


def main() -> None:
    which, folder, names = sys.argv[1], Path(sys.argv[2]).resolve(), sys.argv[3:]
    for each in (_WORK, folder / "kept", folder / "foreign"):
        each.mkdir(parents=True, exist_ok=True)
    for source in _PROGRAMS.glob(f"{which}*"):
        shutil.copy(source, _WORK)
    build = ["nvcc", "-w", "-arch=sm_90", "-std=c++17", "-lineinfo", f"{which}.cu", "-o", which]
    subprocess.run(build, cwd=_WORK, check=True)
    subprocess.run(["cuobjdump", "-xelf", "all", which], cwd=_WORK, check=True, stdout=subprocess.DEVNULL)
    cubin = max(_WORK.glob(f"{which}*.cubin"), key=lambda each: each.stat().st_size)
    (folder / "kept/code.cubin.xz").write_bytes(lzma.compress(scrub.without_toolkit(cubin.read_bytes())))
    cases: list[Case] = importlib.import_module(f"benchmarks.failures.{which}").CASES
    wanted = [(each, form) for each in cases for form in each.forms if each.name in names or not names]
    for hangs in (False, True):  # a kernel that hangs would take the GPU from the others
        with ThreadPoolExecutor(2 if hangs else _AT_ONCE) as pool:
            own = [each for each in reversed(wanted) if (each[1] in HANGS) == hangs]
            list(pool.map(lambda each: _record(which, each[0], each[1], folder), own))


if __name__ == "__main__":
    main()
