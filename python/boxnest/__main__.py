"""The `boxnest` command."""

import signal
import sys

from . import _core


def main() -> int:
    # Python's own handler would only act once the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.run(["boxnest", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
