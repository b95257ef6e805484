"""The `lifeworld` command."""

import signal
import sys

from lifeworld import _native


def main() -> int:
    """Run the command that the process was started with."""
    # Python's own handler only sets a flag, which the command would never look at.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["lifeworld", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
