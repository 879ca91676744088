"""Prepare a checkout: the system packages that it lacks, then .venv from the lock file.

This runs before anything is installed, so it uses only the standard library.
"""

import argparse
import ctypes
import hashlib
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("sassview needs Python 3.11 or later. Name one with: make PYTHON=python3.11")

import tomllib

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
LOCK = ROOT / "requirements.lock"
STAMP = VENV / "sassview.stamp"
FONT_FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def loads(soname: str) -> bool:
    try:
        ctypes.CDLL(soname)
    except OSError:
        return False
    return True


def missing_libraries(group: str) -> list[str]:
    table = tomllib.loads((ROOT / "resources/system-libraries.toml").read_text(encoding="utf-8"))
    return [package for soname, package in table[group].items() if not loads(soname)]


def has_font() -> bool:
    return any(any(Path(folder).expanduser().rglob("*.[ot]t[fc]")) for folder in FONT_FOLDERS)


def venv_has_pip() -> bool:
    return (VENV / "bin/python").exists() and (VENV / "bin/pip").exists()


def missing_packages(*, compiler: bool) -> tuple[list[str], list[str]]:
    """Return the Debian packages that we cannot go on without, and those that only a window needs."""
    required = missing_libraries("core")
    if not venv_has_pip() and importlib.util.find_spec("ensurepip") is None:
        required.append(f"python3.{sys.version_info.minor}-venv")
    if not has_font():
        required.append("fonts-dejavu-core")
    if compiler and shutil.which("g++") is None:
        required.append("g++")
    return required, missing_libraries("xcb")


def apt_command() -> list[str] | None:
    """Return how to run apt-get without asking for a password, if there is a way."""
    if shutil.which("apt-get") is None:
        return None
    apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-o", "DPkg::Lock::Timeout=120"]
    if os.geteuid() == 0:
        return apt
    if shutil.which("sudo") and subprocess.run(["sudo", "-n", "true"], capture_output=True).returncode == 0:
        return ["sudo", "-n", *apt]
    return None


def install_system_packages(*, compiler: bool) -> None:
    required, for_window = missing_packages(compiler=compiler)
    if (required or for_window) and (apt := apt_command()):
        packages = required + for_window
        say(f"Installing system packages: {' '.join(packages)}")
        # One unreachable source fails the update, yet the others may have all that we need.
        subprocess.run([*apt, "update"])
        install = [*apt, "install", "-y", "--no-install-recommends", *packages]
        if subprocess.run(install, stdout=subprocess.DEVNULL).returncode == 0:
            return
    if required or for_window:
        purpose = "sassview needs" if required else "To show a window on X11, sassview needs"
        say(f"{purpose} system packages that are missing. On Debian or Ubuntu, install them with:")
        say(f"  sudo apt-get install {' '.join(required + for_window)}")
    if required:
        sys.exit(1)


def fingerprint() -> str:
    # The path counts too: a moved environment still points at the old place.
    inputs = LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)
    return hashlib.sha256(inputs).hexdigest()


def run(*command: str | Path) -> None:
    if subprocess.run(command, cwd=ROOT).returncode != 0:
        sys.exit(f"Could not set up .venv. This command failed:\n  {shlex.join(map(str, command))}")


def create_environment() -> None:
    if venv_has_pip() and STAMP.exists() and STAMP.read_text() == fingerprint():
        return
    say(f"Setting up .venv from {LOCK.name}. The first time takes a minute or two.")
    if not venv_has_pip():
        run(sys.executable, "-m", "venv", "--clear", VENV)
    pip = (VENV / "bin/python", "-m", "pip", "--disable-pip-version-check", "install", "-q", "--no-deps")
    run(*pip, "-r", LOCK)
    run(*pip, "--no-build-isolation", "-e", ".")
    STAMP.write_text(fingerprint())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiler", action="store_true", help="also require g++, which nvcc calls")
    arguments = parser.parse_args()
    if sys.platform == "linux":
        install_system_packages(compiler=arguments.compiler)
    create_environment()


if __name__ == "__main__":
    main()
