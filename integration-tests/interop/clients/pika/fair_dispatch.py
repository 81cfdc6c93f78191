"""A slow and a fast worker with a prefetch of 1. Prints how many tasks each has done."""

import sys
import threading
import uuid

import pika

TASKS = 20
parameters = pika.URLParameters(sys.argv[1])
queue = f"tasks-{uuid.uuid4()}"
done = {"slow": 0, "fast": 0}
ready = threading.Barrier(3)
rest_is_done = threading.Event()


def work(name):
    with pika.BlockingConnection(parameters) as connection:
        channel = connection.channel()
        channel.queue_declare(queue, durable=True, arguments={"x-queue-type": "quorum"})
        channel.basic_qos(prefetch_count=1)

        def handle(channel, method, properties, body):
            if name == "slow":
                rest_is_done.wait(30)
            done[name] += 1
            channel.basic_ack(method.delivery_tag)
            if done["fast"] == TASKS - 1:
                rest_is_done.set()

        channel.basic_consume(queue, handle)
        ready.wait()
        while sum(done.values()) < TASKS:
            connection.process_data_events(0.05)


workers = [threading.Thread(target=work, args=(name,), daemon=True) for name in done]
for worker in workers:
    worker.start()
ready.wait(60)
with pika.BlockingConnection(parameters) as connection:
    channel = connection.channel()
    channel.confirm_delivery()
    for task in range(TASKS):
        channel.basic_publish("", queue, str(task), pika.BasicProperties(delivery_mode=2))
for worker in workers:
    worker.join()
print(f"slow={done['slow']} fast={done['fast']}")
