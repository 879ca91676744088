"""Runs NVIDIA's reader of reports in a child process, so that a damaged report cannot end ours."""

import importlib.util
import json
import sys
from pathlib import Path
from typing import Any

from sassview.errors import InputError, ToolError
from sassview.toolchain import process, shell


def read(report: Path, *, text: bool = False) -> dict[str, Any]:
    """What `ncu_child` prints."""
    if importlib.util.find_spec("ncu_report") is None:
        command = shell.install_command("ncu-report")
        raise ToolError(
            "Reading a report's counts needs NVIDIA's reader, which is the extra sassview[profile]. "
            f"Run: {command}\n"
            "Or save the source page as CSV, and open that."
        )
    child = Path(__file__).with_name("ncu_child.py")
    result = process.run([sys.executable, "-P", child, report, *(["--text"] if text else [])])
    if result.status or not result.output:
        raise InputError(
            "NVIDIA's reader failed on this report. It is damaged, "
            "or from a newer Nsight Compute. "
            f"Copy it again, or run `{shell.install_command('ncu-report', '--upgrade')}`."
        )
    found: dict[str, Any] = json.loads(result.output.splitlines()[-1])
    return found
