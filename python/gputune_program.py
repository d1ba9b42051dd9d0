"""The `gputune` command. It stands outside the package, so that it does not wait for NumPy."""

import os
import signal
import sys


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would keep that.
    program = os.path.join(os.path.dirname(__file__), "gputune/native/bin/gputune")
    os.execv(program, ["gputune", *sys.argv[1:]])
