"""numba's own cache would go on running a kernel whose callee in another file was edited."""

import shutil
import subprocess
import sys
from pathlib import Path

import poise

CALLEE = """
from poise.core._jit import inline
@inline
def constant():
    return 1
"""
CALLER = """
import numpy as np
from poise.core._jit import kernel
from poise.core.bitsets import bit_of
from poise.draws import uniform
from poise.probe.callee import constant
@kernel
def probe():
    return constant(), uniform(np.uint64(1), 1), bit_of(3)
"""
SCRIPT = "from poise.probe.inner.caller import probe; print(*probe(), len(probe.stats.cache_hits))"


def test_an_edit_to_any_callee_is_compiled_and_otherwise_the_cache_is_used(tmp_path):
    package = tmp_path / "poise"
    shutil.copytree(
        Path(poise.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__")
    )
    (package / "probe" / "inner").mkdir(parents=True)
    (package / "probe" / "callee.py").write_text(CALLEE)
    (package / "probe" / "inner" / "caller.py").write_text(CALLER)

    def probe():
        printed = subprocess.check_output([sys.executable, "-B", "-c", SCRIPT], cwd=tmp_path)
        return list(map(float, printed.split()))

    def edit(file, old, new):
        source = (package / file).read_text(encoding="utf-8")
        assert old in source
        (package / file).write_text(source.replace(old, new), encoding="utf-8")

    draw = probe()[1]
    assert probe() == [1, draw, 8, 1]
    edit("probe/callee.py", "return 1", "return 2")
    assert probe() == [2, draw, 8, 0]
    edit("draws.py", "2.0**-53", "2.0**-54")
    assert probe() == [2, draw / 2, 8, 0]
    edit("core/bitsets.py", "u8(1) <<", "u8(2) <<")
    assert probe() == [2, draw / 2, 16, 0]
