"""A delay made of a TTL and a dead-letter exchange. Prints how the message arrived."""

import datetime
import sys
import time
import uuid

import pika

name = str(uuid.uuid4())
with pika.BlockingConnection(pika.URLParameters(sys.argv[1])) as connection:
    channel = connection.channel()
    channel.exchange_declare(f"{name}due", "direct", durable=True)
    channel.queue_declare(f"{name}work", durable=True)
    channel.queue_bind(f"{name}work", f"{name}due", "order")
    channel.queue_declare(
        f"{name}waiting",
        durable=True,
        arguments={
            "x-message-ttl": 500,
            "x-dead-letter-exchange": f"{name}due",
            "x-dead-letter-routing-key": "order",
        },
    )
    sent = time.time()
    channel.basic_publish("", f"{name}waiting", "close it")
    method, properties, body = next(channel.consume(f"{name}work", auto_ack=True))
    assert time.time() - sent >= 0.499, "it came early"
    (death,) = properties.headers["x-death"]
    assert isinstance(death.pop("time"), datetime.datetime)
    death["count"] = int(death["count"])
    print(f"{body.decode()} {method.routing_key} {sorted(death.items())}".replace(name, ""))
