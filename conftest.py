"""What holds for the tests of the package and for those of the command alike."""

import signal

# A job that is started in the background ignores these, and so would what a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)
for name in "SIGTERM", "SIGHUP", "SIGQUIT":
    if hasattr(signal, name):
        signal.signal(getattr(signal, name), signal.SIG_DFL)
