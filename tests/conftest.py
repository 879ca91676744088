"""Keep the tests off the screen and out of the user's own folders, and choose the quick ones."""

import contextlib
import gc
import os
import tempfile

import pytest
from hypothesis import settings

from sassview.toolchain import collector
from support import nvidia, store

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # each core has its own test process

gc.set_threshold(collector.OBJECTS_BETWEEN_SEARCHES)

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")

USER_FOLDERS = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")

# What `--quick` leaves out, by the start of a test's id below tests/. Each takes over three seconds of CPU
# time, most of it in NVIDIA's tools. Every layer keeps some of its tests.
SLOW = (
    "analysis/compare/test_equivalence.py",
    "analysis/emulation/test_launches.py",
    "analysis/emulation/test_libraries.py",
    "analysis/emulation/test_recorded.py",
    "analysis/hazards/test_faults.py",
    "analysis/registers/test_liveness.py::test_in_any_execution",
    "analysis/verify/test_instruction_families.py",
    "analysis/verify/test_planted_errors.py",
    "binary/test_limits.py",
    "cli/commands/test_check.py",
    "cli/commands/test_debug.py",
    "cli/commands/test_diff.py",
    "cli/commands/test_report.py",
    "cli/commands/test_verify.py",
    "cli/test_main.py",
    "features/debug/",
    "model/estimates/test_occupancy.py",
    "fuzz/",
    "gui/compare/",
    "gui/emulation/",
    "gui/functions/",
    "gui/panels/",
    "gui/shell/test_export_dialog.py",
    "gui/shell/test_welcome.py",
    "gui/source/",
    "gui/startup/",
    "model/launch/test_recorded.py",
    "model/units/test_bare_code.py",
    "model/pseudo/test_never_wrong.py",
    "model/test_debug_info.py",
    "released/test_surface.py::test_flags_exit_codes",
    "sass/numbers/test_recorded_forms.py",
    "sass/semantics/test_libraries.py",
    "test_wheel.py",
)


# Sweeps of many recordings or builds through one check. Without `--thorough`, every third case runs.
SWEEPS = (
    "analysis/emulation/test_launches.py::test_builds_for_other_architectures",
    "analysis/verify/test_instruction_families.py::test_every_family_agrees",
    "binary/cubin/test_slim.py::test_a_slim_cubin_gives",
    "binary/recordings/test_sanitizer_log.py::test_a_pasted_log",
    "cli/commands/test_verify.py::test_nvjpeg_agrees",
    "features/test_gates.py::test_bank_conflicts_wherever",
    "model/causes/test_recorded.py::test_the_planted_cause",
    "model/pseudo/test_never_wrong.py::test_our_kernels",
    "model/pseudo/test_never_wrong.py::test_real_libraries",
    "sass/semantics/test_libraries.py::test_every_family",
    "sass/text/test_distinct.py::test_libraries",
    "sass/text/test_saved.py::test_text_gives_what_its_cubin_gives",
)


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="run every case of the sweeps, as CI does")
    parser.addoption("--quick", action="store_true", help="leave out slow tests and those that download")


def pytest_collection_modifyitems(config, items):
    def under(starts):
        return [item for item in items if item.nodeid.removeprefix("tests/").startswith(starts)]

    left_out = set(under(SLOW) if config.getoption("quick") else ())
    for sweep in () if config.getoption("thorough") or config.getoption("keyword") else SWEEPS:
        left_out.update(item for at, item in enumerate(under(sweep)) if at % 3)
    config.hook.pytest_deselected(items=list(left_out))
    items[:] = [item for item in items if item not in left_out]


def pytest_configure(config):
    if config.getoption("quick"):
        os.environ[store.NO_DOWNLOADS] = "1"
    # Set before collection, so that imports and fixtures of any scope are covered too.
    # All processes of a run share a cache, because each run of nvdisasm costs about a second.
    folder = tempfile.TemporaryDirectory(prefix="sassview-tests-", ignore_cleanup_errors=True)
    config.add_cleanup(folder.cleanup)
    for variable in ("SASSVIEW_CACHE_DIR", *USER_FOLDERS):
        os.environ[variable] = tempfile.mkdtemp(prefix=f"{variable.lower()}-", dir=folder.name)
    os.environ["SASSVIEW_CACHE_DIR"] = os.environ.setdefault(
        store.SHARED_CACHE, os.environ["SASSVIEW_CACHE_DIR"]
    )


@pytest.fixture(autouse=True)
def _fresh_user_folders(monkeypatch):
    """Not by `tmp_path_factory`, which lists all the folders that it has made, for each new one."""
    with contextlib.ExitStack() as stack:
        for variable in USER_FOLDERS:
            folder = tempfile.TemporaryDirectory(dir=os.environ[variable], ignore_cleanup_errors=True)
            monkeypatch.setenv(variable, stack.enter_context(folder))
        yield


@pytest.fixture
def every_tool(monkeypatch):
    """The wheels' tools first, and CUDA 12's for what those refuse."""
    monkeypatch.setenv(
        "SASSVIEW_TOOLS", os.pathsep.join(map(str, (nvidia.CUDA / "bin", nvidia.cuda12_tools())))
    )


@pytest.fixture(scope="session", autouse=True)
def _widgets_application(qapp):
    """Made first. An export would make a QGuiApplication, under which a later test's widgets abort."""
