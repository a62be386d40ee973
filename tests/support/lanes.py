"""Jobs that other processes can import."""

import os
import time

from skysmith.core import parallel


def meet(folder, count, crashes_unless=None):
    """Waits until `count` processes are here, so that each has a job."""
    (folder / str(os.getpid())).touch()
    deadline = time.monotonic() + 60
    while len(list(folder.iterdir())) < count:
        assert time.monotonic() < deadline, "The other lanes never came."
        time.sleep(0.01)
    if crashes_unless not in (None, os.getpid()):
        os._exit(3)
    return os.getpid()


def report_for_ever():
    while True:
        parallel.report("Waiting", 0)
        time.sleep(0.01)
