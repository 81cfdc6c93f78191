// A call over direct reply-to, whose server fails once. Prints the reply.
const amqp = require("amqplib");

async function main() {
  const connection = await amqp.connect(process.argv[2]);
  const server = await connection.createChannel();
  const { queue } = await server.assertQueue("", { exclusive: true });
  await server.prefetch(1);
  await server.consume(queue, (request) => {
    if (!request.fields.redelivered) {
      server.nack(request);
      return;
    }
    const { replyTo, correlationId, headers } = request.properties;
    const sum = JSON.parse(request.content).reduce((a, b) => a + b);
    server.sendToQueue(replyTo, Buffer.from(String(sum)), { correlationId, headers });
    server.ack(request);
  });

  const caller = await connection.createConfirmChannel();
  let replied;
  const reply = new Promise((resolve) => (replied = resolve));
  await caller.consume("amq.rabbitmq.reply-to", replied, { noAck: true });
  caller.sendToQueue(queue, Buffer.from("[1,2,3]"), {
    replyTo: "amq.rabbitmq.reply-to",
    correlationId: "call-1",
    headers: { nested: { list: [1, 300, 70000, 2 ** 40, 1.5, "ü", true, null] } },
  });
  await caller.waitForConfirms();
  const { content, properties } = await reply;
  console.log(`${content} ${properties.correlationId} ${JSON.stringify(properties.headers)}`);
  await connection.close();
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
