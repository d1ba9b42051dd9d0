"""The installed package, and the commands that it runs."""

import os
import re
import subprocess
import sys
from pathlib import Path

import gputune
import numpy as np
import pytest

CONFIG = """
[operation twice]
axis.n = 100
input.x = f32[n]
output.y = f32[n]

[variant loop]
source = twice.c
call = twice(x, y, n)

[small]
n = 100, 200
data = host
"""


def test_the_wheel_runs_in_a_new_environment_with_numpy_alone(tmp_path):
    if "TEST_WHEEL" not in os.environ:
        pytest.skip("needs the wheel")
    environment = tmp_path / "environment"
    clean = {"PATH": f"{environment}/bin:/usr/bin:/bin", "HOME": str(tmp_path)}
    clean |= {name: os.environ[name] for name in ["LD_LIBRARY_PATH"] if name in os.environ}

    def run(*line):
        return subprocess.run(line, env=clean, check=True, capture_output=True, text=True).stdout

    run(sys.executable, "-m", "venv", "--without-pip", environment)
    pip = [sys.executable, "-m", "pip", "--python", environment / "bin/python", "install"]
    run(*pip, "--no-index", "--no-deps", os.environ["TEST_WHEEL"])
    (site,) = environment.glob("lib/python*/site-packages")
    for part in Path(np.__file__).parents[1].glob("numpy*"):
        (site / part.name).symlink_to(part)
    (metadata,) = site.glob("gputune-*/METADATA")
    needs = [line for line in metadata.read_text().splitlines() if line.startswith("Requires-Dist")]
    assert [line for line in needs if "extra" not in line] == ["Requires-Dist: numpy>=1.24"]

    assert run("gputune", "--version").startswith(f"gputune {gputune.__version__}")
    assert "Sweeping" not in run("gputune", "sweep", "gemm", "n=4", "batch=4", "--dry-run")
    uses = "import gputune; print(gputune.solve([[4, 0], [0, 2]], [2, 2]), open('/proc/self/maps').read())"
    printed = run("python", "-c", uses)
    assert printed.startswith("[0.5 1. ]")
    carried = ("jansson", "sqlite3", "superlu", "libcsv", "libopenblas.so", "gomp", "libgputune")
    mapped = [line for line in printed.splitlines() if any(name in line for name in carried)]
    assert len(mapped) >= len(carried) and all(str(site) in line for line in mapped)


@pytest.mark.parametrize("order", ["gputune, torch", "torch, gputune"])
def test_it_shares_pytorchs_cuda_libraries_whichever_comes_first(script, torch, order):
    """A package and a PyTorch of different major versions of CUDA work together, with one each."""
    printed = script(f"""
        import importlib, re
        for name in "{order}".split(", "):
            if hasattr(module := importlib.import_module(name), "Solver"):
                module.gemm([[2.0]], [[3.0]])
        import gputune, torch
        a = torch.rand(9, 4, 4, device="cuda" if torch.cuda.is_available() else "cpu") + 4 * torch.eye(4)[0, 0]
        torch.testing.assert_close(gputune.gemm(a, a), a @ a)
        torch.linalg.inv(a)
        print(*set(re.findall(r"/\\S*/libcublas\\.so\\S*", open("/proc/self/maps").read())))
    """)
    majors = [re.search(r"\.so\.(\d+)", path)[1] for path in printed.split()]
    assert len(majors) == len(set(majors)) and "site-packages/nvidia" in printed


def test_a_config_is_swept_and_reported(capsys):
    Path("twice.ini").write_text(CONFIG)
    source = "void twice(const float *x, float *y, int n) { while (n--) y[n] = 2 * x[n]; }"
    Path("twice.c").write_text(source)
    gputune.sweep("twice.ini", db="-my results.db", timeout="20s")
    assert "twice n=200" in capsys.readouterr().out
    assert gputune.results("-my results.db").winner == "loop"
    gputune.report("-my results.db", "my.html")
    assert "twice n=100" in Path("my.html").read_text()
    with pytest.raises(gputune.Error, match="absent.ini"):
        gputune.sweep("absent.ini")


def test_a_stored_parameter_that_is_a_whole_number_is_an_int():
    params = "param.STEP = 4\nparam.REAL = float\n"
    Path("twice.ini").write_text(CONFIG.replace("call =", params + "call ="))
    source = "void twice(const REAL *x, REAL *y, int n) { while (n--) y[n] = STEP / 2 * x[n]; }"
    Path("twice.c").write_text(source)
    gputune.sweep("twice.ini", quiet=True)
    assert gputune.results().cases[0].best.params == {"STEP": 4, "REAL": "float"}


def test_an_operation_follows_the_table_of_a_sweep():
    sparse = pytest.importorskip("scipy.sparse", reason="needs scipy")
    a = sparse.diags([-1.0, 3, -1], [-1, 0, 1], (50, 50))
    for variant in ("band-lapack", "superlu"):
        case = ("matrix=rod", "n=50", "data=host")
        gputune.sweep("solve", *case, db=f"{variant}.db", variants=[variant], quiet=True)
        gputune.table(f"{variant}.db", "t.json")
        assert gputune.Solver(a, table="t.json").variant.startswith(variant)


def test_a_plugin_builds_against_the_package(script):
    script("import gputune_program; gputune_program.main()", "new", "blend")
    subprocess.run(["make", "-s", "-C", "blend"], check=True)
    gputune.sweep("blend", "n=100", "data=host", plugin=["blend/blend.so"], quiet=True)
    assert gputune.results().winner
