"""Kernels that are already compiled load without Numba's compiler."""

import subprocess
import sys

from termloom._text.hashing import hash_strings


def test_a_cached_kernel_loads_without_the_compiler_or_blas() -> None:
    expected = hash_strings(["fever"])[0]  # this fills the cache
    program = (
        "import sys; from termloom._text.hashing import hash_strings;"
        "print(hash_strings(['fever'])[0], {'numba.np.linalg', 'scipy.linalg'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == f"{expected} set()"
