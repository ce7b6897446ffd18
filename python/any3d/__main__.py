"""The `any3d` command."""

import signal
import sys

from any3d import _native


def main() -> int:
    """Runs the command with the process's arguments, and returns its exit status."""
    # Python would only act on Ctrl-C once the command had finished.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run_command(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
