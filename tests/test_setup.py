"""What scripts/setup says on systems that cannot run Framewitness, and when the model hub cannot be reached."""

import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.specifiers import SpecifierSet

ROOT = Path(__file__).parents[1]
problem = runpy.run_path(str(ROOT / "scripts" / "check_system.py"))["problem"]


@pytest.mark.parametrize(
    ("system", "cause"),
    [
        (("Linux", "x86_64", (2, 28), (3, 11)), None),
        (("Linux", "aarch64", (2, 36), (3, 11)), None),
        (("Darwin", "arm64", (15, 1), (3, 14)), None),
        (("Windows", "AMD64", (), (3, 13)), None),
        (("Linux", "x86_64", (2, 36), (3, 10)), "needs Python 3.11 to 3.14, not 3.10"),
        (("Linux", "x86_64", (2, 36), (3, 14), True), "free-threaded"),
        (("Linux", "x86_64", (2, 31), (3, 14)), "needs glibc 2.34"),
        (("Linux", "x86_64", (), (3, 12)), "another C library"),
        (("Darwin", "x86_64", (14, 0), (3, 12)), "no wheels for Darwin on x86_64"),
        (("Darwin", "arm64", (13, 6), (3, 12)), "this system has macOS 13.6"),
        (("Windows", "ARM64", (), (3, 12)), "no wheels for Windows on ARM64"),
    ],
)
def test_a_system_without_wheels_is_named(system, cause):
    assert problem(*system) is None if cause is None else cause in problem(*system)


def test_the_script_and_the_package_accept_the_same_pythons():
    stated = SpecifierSet(tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["requires-python"])
    for minor in range(8, 18):
        assert (f"3.{minor}" in stated) == (problem("Windows", "AMD64", (), (3, minor)) is None)


def test_setup_goes_on_when_the_backbones_cannot_be_fetched(tmp_path):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    (programs := tmp_path / ".venv" / "bin").mkdir(parents=True)
    for name, body in {"pip": "", "python": "", "framewitness": 'echo "failed: $*"; exit 1'}.items():
        (programs / name).write_text(f"#!/bin/sh\n{body}\n")
        (programs / name).chmod(0o755)
    environment = {"PYTHON": sys.executable, "PATH": "/usr/bin:/bin"}
    done = subprocess.run([tmp_path / "scripts" / "setup"], env=environment, capture_output=True, text=True, check=True)
    assert "failed: models add default" in done.stderr and "Going on without" in done.stderr and not done.stdout
    assert (tmp_path / ".venv" / "installed").exists()
