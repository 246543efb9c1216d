"""Runs one command while the mock model listens: a job comes in on stdin, and the outcome goes out on stdout.

It is a program of its own so that the command and the mock can share a network namespace that pytest is not in.
"""

import json
import subprocess
import sys
import threading

from mock_model import MockModel

if __name__ == "__main__":
    job = json.load(sys.stdin)
    model = MockModel(job["port"], job["steps"])
    threading.Thread(target=model.serve_forever, daemon=True).start()
    done = subprocess.run(
        job["command"],
        cwd=job["cwd"],
        env=job["environment"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        timeout=180,
    )
    outcome = {"status": done.returncode, "stdout": done.stdout, "stderr": done.stderr, "requests": model.requests}
    json.dump(outcome, sys.stdout)
