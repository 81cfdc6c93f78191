package io.warrenmq.it.rabbitmq;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;

/** Passes connections on to a node on loopback, and changes the version in its greeting. */
final class VersionProxy implements AutoCloseable {
  private static final int FRAME_HEADER_BYTES = 7;

  private final ServerSocket server;
  private final int nodePort;
  private final String version;

  /** The version has five characters, as the node's own has, so that the frame keeps its size. */
  VersionProxy(int nodePort, String version) throws IOException {
    this.server = new ServerSocket(0, 10, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
    this.nodePort = nodePort;
    this.version = version;
    untilClosed(server, this::accept);
  }

  String uri() {
    return "amqp://guest:guest@127.0.0.1:" + server.getLocalPort();
  }

  private void accept() throws IOException {
    while (!server.isClosed()) {
      Socket client = server.accept();
      Socket node = new Socket(server.getInetAddress(), nodePort);
      client.setTcpNoDelay(true);
      node.setTcpNoDelay(true);
      untilClosed(node, () -> client.getInputStream().transferTo(node.getOutputStream()));
      untilClosed(client, () -> answer(node.getInputStream(), client.getOutputStream()));
    }
  }

  private void answer(InputStream node, OutputStream client) throws IOException {
    byte[] header = node.readNBytes(FRAME_HEADER_BYTES);
    String greeting = new String(node.readNBytes(ByteBuffer.wrap(header).getInt(3)), ISO_8859_1);
    client.write(header);
    client.write(
        greeting
            .replaceFirst("(?s)(?<=versionS.{4})\\d\\.\\d\\.\\d", version)
            .getBytes(ISO_8859_1));
    node.transferTo(client);
  }

  private interface Transfer {
    void run() throws IOException;
  }

  private static void untilClosed(Closeable target, Transfer transfer) {
    Thread thread =
        new Thread(
            () -> {
              try (target) {
                transfer.run();
              } catch (IOException closed) {
                // Either side may close first, which ends the transfer.
              }
            });
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
