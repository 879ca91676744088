"""Runs the launches of benchmarks/gpu/launches.py in the emulator."""

import json

import numpy as np

import sassview
from benchmarks.gpu import launches
from sassview.model.emulation.session import Session
from sassview.model.scenario import typed
from support import build
from support.store import ROOT

RECORDED = ROOT / "tests/recorded/runs"


def recorded(name):
    return json.loads((RECORDED / f"{name}.json").read_text())


def cubin(source, arch="90a", *flags):
    return build.nvcc(f"runs/{source}.cu", "-cubin", f"-arch=sm_{arch}", *(flags or ["-lineinfo"]))


def _argument(value):
    if isinstance(value, launches.Tiles):
        return sassview.TensorMap(value.array, value.box, value.swizzle)
    return value


def emulate(name, arch="90a", *flags, **options):
    """The result, and the arrays afterwards."""
    launch = launches.LAUNCHES.get(name) or launches.LAUNCHES[name[:-2] + "90"]
    values, kernel = launch.arguments(launches.Data()), name
    if launch.source == "triton":
        path = RECORDED / "triton" / name / f"{(kernel := name[:-2])}.cubin"
    else:
        path = cubin(launch.source, arch, *flags)
    with sassview.open(path) as binary:
        if launch.first:
            other, *rest = launch.first(values)
            assert binary.function(other).emulate(*rest).finished
        result = binary.function(kernel).emulate(
            launch.grid,
            launch.block,
            tuple(map(_argument, values)),
            launch.shared,
            cluster=launch.cluster,
            **options,
        )
    return result, launches.arrays(values)


def fault(binary, name, folder):
    """As the GPU was given it: the output is unset."""
    launch = launches.of_fault(name)
    np.save(path := folder / "in.npy", launch.arguments(launches.Data())[1])
    given = typed.launch(
        grid=launch.grid,
        block=launch.block,
        cluster=launch.cluster,
        dynamic_shared=launch.shared,
        parameters={0: "int32[256]:unset", 1: path, 2: 256},
    )
    function = binary.function(name)
    return Session(function, function.launch(given))
