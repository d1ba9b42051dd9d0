"""Builds the program and the libraries with make, and puts them in the wheel."""

import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class NativeFiles(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise RuntimeError("there is no editable install: run `pip install .` after each edit")
        subprocess.run(["make"], cwd=self.root, check=True)
        native = Path(self.root, "build/python/native")
        subprocess.run(["sh", "harness/make/bundle.sh", "build", native], cwd=self.root, check=True)
        build_data["force_include"][str(native)] = "gputune/native"
        # The package reaches C through ctypes, so one wheel serves every version of Python.
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")
