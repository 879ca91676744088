"""The wheel holds everything, and runs outside the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).parent.parent


def contents(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder) for path in found}


def test_the_main_job_runs_from_the_wheel(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for name in ("sassview", "resources"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--no-compile", "--target", site, source], check=True)  # by way of a wheel
    assert contents(site / "sassview/resources") == contents(source / "resources")
    assert contents(site / "sassview") >= contents(source / "sassview")

    # -S skips the .pth file of the editable install, so that only the dependencies are borrowed.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(site), sysconfig.get_path("purelib")])}
    example = site / "sassview/resources/examples/softmax.fatbin"
    command = [sys.executable, "-S", "-m", "sassview", example, "--view", "both", "--screenshot", "out.png"]
    subprocess.run(command, check=True, cwd=tmp_path, env=environment, timeout=120)
    assert (tmp_path / "out.png").stat().st_size > 20_000
