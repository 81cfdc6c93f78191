"""Uses pipeline(), which wraps its commands in MULTI and EXEC. Prints a line for each case."""

import sys
import uuid

import redis

warren = redis.Redis(host="127.0.0.1", port=int(sys.argv[1]))
queue = str(uuid.uuid4())


def pipeline_of(payloads):
    pipeline = warren.pipeline()
    for payload in payloads:
        pipeline.execute_command("ENQUEUE", queue, payload)
    return pipeline


def length():
    return warren.execute_command("QLEN", queue)


first, _, taken = pipeline_of(["a", "b"]).execute_command("DEQUEUE", queue).execute()
print("executed", taken == [first, b"a"], length())

one_connection = warren.client()
one_connection.execute_command("MULTI")
one_connection.execute_command("ENQUEUE", queue, "discarded")
one_connection.execute_command("DISCARD")
print("discarded", length())

try:
    pipeline_of(["c"]).execute_command("ENQUEUE", queue).execute()
except redis.ResponseError as error:
    print("misspelt", "wrong number of arguments" in str(error), length())

# The client writes all of these before it reads, and their replies outgrow the sockets' buffers.
try:
    pipeline_of(["d"] * 600_000).execute()
except redis.ResponseError as error:
    print("too large", "open transactions" in str(error), length())
