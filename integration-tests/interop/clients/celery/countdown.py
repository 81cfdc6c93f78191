"""Twenty tasks wait in a worker of two processes, and one more is due now. Prints its result."""

import os
import subprocess
import sys
import uuid

from celery import Celery

if __name__ == "__main__":
    os.environ.update(TEST_BROKER=sys.argv[1], TEST_QUEUE=str(uuid.uuid4()))

app = Celery("countdown", broker=os.environ["TEST_BROKER"], backend="rpc://")
app.conf.task_default_queue = os.environ["TEST_QUEUE"]


@app.task(name="echo")
def echo(text):
    return text


if __name__ == "__main__":
    # The countdown is longer than the wait below, so the last task must pass the others.
    for number in range(20):
        echo.apply_async([f"later {number}"], countdown=600)
    now = echo.delay("at once")
    command = [sys.executable, "-m", "celery", "-A", "countdown", "worker", "--concurrency=2"]
    with subprocess.Popen(command, cwd=os.path.dirname(__file__), stdout=sys.stderr) as worker:
        try:
            print(now.get(timeout=60))
        finally:
            worker.terminate()
