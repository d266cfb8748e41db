"""Starts the tierfold command of the wheel. It lies outside the package, whose import would load NumPy first."""

import os
import signal
import sys
from importlib.util import find_spec


def main() -> None:
    package = find_spec("tierfold")
    # An editable install has two folders.
    for folder in (package and package.submodule_search_locations) or []:
        command = os.path.join(folder, "bin", "tierfold")
        if os.path.exists(command):
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the command would inherit that
            os.execv(command, sys.argv)
    sys.exit("tierfold: the package was built without the command")
