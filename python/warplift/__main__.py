"""The `warplift` command."""

import os
import signal
import sys

from . import _native


def main() -> int:
    # Python changes these, and the programs under `exec` would inherit that. The command has its own use for Ctrl-C.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if hasattr(signal, "SIGXFSZ"):
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    # A toolkit's nvcc starts Warplift again, through this interpreter.
    os.environ["WARPLIFT_PYTHON"] = sys.executable
    return _native.main(["warplift", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
