"""Runs a command, prints its seconds and peak megabytes, and ends as it did.

Linux counts a parent's memory into its child's peak, so the parent must be small.
"""

import resource
import subprocess
import sys
import time

start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
sys.exit(status)
