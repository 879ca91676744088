"""Keep the tests off the screen and out of the user's own folders."""

import os
import tempfile

import pytest
from hypothesis import settings

from support import nvidia

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")

USER_FOLDERS = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")


def pytest_configure(config):
    # Set before collection, so that imports and fixtures of any scope are covered too.
    # Tests share the cache, because each run of nvdisasm costs about a second.
    folder = tempfile.TemporaryDirectory(prefix="sassview-tests-", ignore_cleanup_errors=True)
    config.add_cleanup(folder.cleanup)
    for variable in ("SASSVIEW_CACHE_DIR", *USER_FOLDERS):
        os.environ[variable] = tempfile.mkdtemp(prefix=f"{variable.lower()}-", dir=folder.name)


@pytest.fixture(autouse=True)
def _fresh_user_folders(monkeypatch, tmp_path_factory):
    for variable in USER_FOLDERS:
        monkeypatch.setenv(variable, str(tmp_path_factory.mktemp(variable.lower())))


@pytest.fixture
def every_tool(monkeypatch):
    """The wheels' tools first, and CUDA 12's for what those refuse."""
    monkeypatch.setenv(
        "SASSVIEW_TOOLS", os.pathsep.join(map(str, (nvidia.CUDA / "bin", nvidia.cuda12_tools())))
    )
