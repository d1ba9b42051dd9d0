"""Fixtures, and with --tap the same output as the C tests have."""

import ctypes
import importlib
import os
import subprocess
import sys
import textwrap

import numpy as np
import pytest


def count_gpus():
    try:
        driver, count = ctypes.CDLL("libcuda.so.1"), ctypes.c_int()
    except OSError:
        return 0
    return 0 if driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count)) else count.value


HAS_GPU = count_gpus() > 0
if not HAS_GPU:
    os.environ["TRITON_INTERPRET"] = "1"


def pytest_addoption(parser):
    parser.addoption("--tap", action="store_true")


def pytest_configure(config):
    config.addinivalue_line("markers", "gpu: it is skipped where there is none")
    if config.getoption("--tap"):
        config.pluginmanager.register(Tap())


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not HAS_GPU:
        pytest.skip("needs a GPU")


class Tap:
    def __init__(self):
        self.lines = []

    def pytest_collectreport(self, report):
        if not report.passed:
            self.note(report)

    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            self.note(report)

    def note(self, report):
        name, number = report.nodeid.rpartition("::")[2].replace(" ", "_"), len(self.lines) + 1
        if report.skipped:
            why = report.longrepr[2].removeprefix("Skipped: ")
            self.lines.append(f"{why}:\nok {number} # SKIP {name}")
        elif report.failed:
            self.lines.append(
                f"{textwrap.indent(str(report.longrepr), '  ')}\nnot ok {number} - {name}"
            )
        else:
            self.lines.append(f"ok {number} - {name}")

    def pytest_unconfigure(self):
        print(f"1..{len(self.lines)}", *self.lines, sep="\n")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GPUTUNE_CACHE", str(tmp_path / "cache"))


class Library:
    """Moves NumPy's arrays to one of the libraries, and back."""

    def __init__(self, name):
        module, _, self.device = name.partition("-")
        self.name, self.xp = module, pytest.importorskip(module, reason=f"needs {module}")

    def array(self, x):
        if self.name == "torch":
            return self.xp.tensor(np.array(x), device=self.device)
        return self.xp.array(x)

    def numpy(self, x):
        assert isinstance(x, type(self.array([0.0]))), type(x)
        if self.name == "torch":
            assert x.device.type == self.device
            return x.numpy(force=True)
        return x.get() if self.name == "cupy" else x

    def sparse(self, matrix):
        if self.name == "cupy":
            return importlib.import_module("cupyx.scipy.sparse").csr_matrix(matrix)
        return self.array(matrix.toarray()).to_sparse_csr() if self.name == "torch" else matrix


ON_GPU = [pytest.param(name, marks=pytest.mark.gpu) for name in ("torch-cuda", "cupy")]


@pytest.fixture(params=["numpy", "torch-cpu", *ON_GPU])
def lib(request):
    return Library(request.param)


@pytest.fixture(params=ON_GPU)
def gpu_lib(request):
    return Library(request.param)


@pytest.fixture
def torch():
    return pytest.importorskip("torch", reason="needs torch")


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def start(tmp_path):
    """Starts a script in a process of its own."""

    def begin(source, *arguments):
        script = tmp_path / "script.py"
        if not script.exists() or script.read_text() != textwrap.dedent(source):
            script.write_text(textwrap.dedent(source))
        line = [sys.executable, script, *map(str, arguments)]
        return subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    return begin


@pytest.fixture
def script(start):
    """Runs a script, holds it to an exit status, and gives what it printed."""

    def run(source, *arguments, status=0):
        process = start(source, *arguments)
        printed = process.communicate(timeout=300)[0]
        assert process.returncode == status, printed
        return printed

    return run
