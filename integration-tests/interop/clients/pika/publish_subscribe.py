"""Listeners come and go on each type of exchange. Prints what each has heard."""

import sys
import uuid

import pika

parameters = pika.URLParameters(sys.argv[1])
BINDINGS = {
    "fanout": {},
    "direct": {"routing_key": "disk.error"},
    "topic": {"routing_key": "*.error"},
    "headers": {"arguments": {"x-match": "all", "level": "error"}},
}


class Listener:
    def __init__(self, exchange, binding):
        self.connection = pika.BlockingConnection(parameters)
        self.channel = self.connection.channel()
        self.queue = self.channel.queue_declare("", exclusive=True).method.queue
        self.channel.queue_bind(self.queue, exchange, **binding)

    def hear_until(self, last):
        heard = []
        for _, _, body in self.channel.consume(self.queue, auto_ack=True):
            heard.append(body.decode())
            if heard[-1] == last:
                break
        # RabbitMQ deletes it some time after the close, and may nack a publish meanwhile.
        self.channel.queue_delete(self.queue)
        self.connection.close()
        return ",".join(heard)


with pika.BlockingConnection(parameters) as connection:
    channel = connection.channel()
    channel.confirm_delivery()
    for kind, binding in BINDINGS.items():
        exchange = f"logs-{uuid.uuid4()}"
        channel.exchange_declare(exchange, kind)

        def log(body, level="error"):
            properties = pika.BasicProperties(headers={"level": level})
            channel.basic_publish(exchange, f"disk.{level}", body, properties)

        log("before")
        early = Listener(exchange, binding)
        log("one")
        late = Listener(exchange, binding)
        log("info", level="info")
        log("two")
        heard_early = early.hear_until("two")
        log("three")
        print(f"{kind} early={heard_early} late={late.hear_until('three')}")
