// Closes the connection, and not its channel, while publishes are still to be written.
const amqp = require("amqplib");

async function main() {
  for (let round = 0; round < 5; round++) {
    const connection = await amqp.connect(process.argv[2]);
    const channel = await connection.createChannel();
    const { queue } = await channel.assertQueue("", { exclusive: true });
    for (let i = 0; i < 2000; i++) {
      channel.sendToQueue(queue, Buffer.from(`message ${i}`));
    }
    await connection.close();
  }
  console.log("closed");
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
