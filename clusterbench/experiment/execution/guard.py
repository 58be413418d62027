"""A program that ends a worker process, and all that it started, once their owner is gone.

The worker cannot see to that itself: a fit may hold its interpreter for hours. The owner holds this
program's standard input open, so its end is noticed even if the owner was killed.
"""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    worker, scratch = sys.argv[1:]
    sys.stdin.read()
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", worker], capture_output=True)
    else:
        with suppress(OSError):
            os.killpg(int(worker), signal.SIGKILL)
    shutil.rmtree(scratch, ignore_errors=True)
