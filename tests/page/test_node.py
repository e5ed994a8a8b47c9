"""The page's logic, which Node tests without a browser."""

import shutil
import subprocess
from pathlib import Path

import pytest


def test_the_pages_logic():
    node = shutil.which("node")
    if node is None:
        pytest.skip("Node is not installed")
    version = subprocess.run([node, "--version"], capture_output=True, text=True, check=True).stdout
    major, minor = map(int, version.removeprefix("v").split(".")[:2])
    if (major, minor) < (22, 7) and not (major == 20 and minor >= 19):
        pytest.skip("this Node cannot tell that a .js file is a module; 20.19 and 22.7 can")
    files = sorted(Path(__file__).parent.glob("*.test.js"))
    assert files
    done = subprocess.run([node, "--test", *files], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
