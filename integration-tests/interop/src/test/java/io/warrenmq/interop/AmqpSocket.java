package io.warrenmq.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.nio.ByteBuffer;

/** A client that writes its own frames, to say what no library would. */
final class AmqpSocket implements AutoCloseable {
  static final byte[] PROTOCOL_HEADER = {'A', 'M', 'Q', 'P', 0, 0, 9, 1};

  private final Socket socket;
  private final DataInputStream in;

  AmqpSocket(String uri) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), URI.create(uri).getPort());
    socket.setTcpNoDelay(true);
    socket.setSoTimeout((int) AmqpScenario.PATIENCE.toMillis());
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
  }

  /** Logs in as guest, and opens channel 1. */
  static AmqpSocket open(String uri, int heartbeatSeconds) throws IOException {
    AmqpSocket client = new AmqpSocket(uri);
    client.logIn("PLAIN", "\0guest\0guest".getBytes(UTF_8));
    client.method(0, 10, 31, (short) 2047, 131_072, (short) heartbeatSeconds);
    client.method(0, 10, 40, "/", "", (byte) 0);
    client.expect(10, 41);
    client.method(1, 20, 10, "");
    client.expect(20, 11);
    return client;
  }

  void logIn(String mechanism, byte[] response) throws IOException {
    write(PROTOCOL_HEADER);
    expect(10, 10);
    method(0, 10, 11, 0, mechanism, response.length, response, "en_US");
    expect(10, 30);
  }

  /** Each number at its own width, a string as a short string, and bytes as they are. */
  static byte[] fields(Object... values) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    for (Object value : values) {
      if (value instanceof Byte number) {
        out.writeByte(number);
      } else if (value instanceof Short number) {
        out.writeShort(number);
      } else if (value instanceof Integer number) {
        out.writeInt(number);
      } else if (value instanceof Long number) {
        out.writeLong(number);
      } else if (value instanceof String text) {
        out.writeByte(text.getBytes(UTF_8).length);
        out.write(text.getBytes(UTF_8));
      } else {
        out.write((byte[]) value);
      }
    }
    return bytes.toByteArray();
  }

  void write(byte[] bytes) throws IOException {
    socket.getOutputStream().write(bytes);
  }

  void frame(int type, int channel, byte[] payload) throws IOException {
    write(fields((byte) type, (short) channel, payload.length, payload, (byte) 0xCE));
  }

  void method(int channel, int classId, int methodId, Object... arguments) throws IOException {
    frame(1, channel, fields((short) classId, (short) methodId, fields(arguments)));
  }

  /** A publish to a queue, up to its body. */
  void startPublish(int channel, String queue, long size, byte[] properties) throws IOException {
    method(channel, 60, 40, (short) 0, "", queue, (byte) 0);
    frame(2, channel, fields((short) 60, (short) 0, size, properties));
  }

  void consume(String queue) throws IOException {
    method(1, 60, 20, (short) 0, queue, "", (byte) 0, 0);
    expect(60, 21);
  }

  record Frame(int type, ByteBuffer payload) {}

  Frame read() throws IOException {
    int type = in.readUnsignedByte();
    in.readShort();
    byte[] payload = in.readNBytes(in.readInt());
    assertThat(in.read()).isEqualTo(0xCE);
    return new Frame(type, ByteBuffer.wrap(payload));
  }

  /** The arguments of the next frame, which must be this method. */
  ByteBuffer expect(int classId, int methodId) throws IOException {
    ByteBuffer payload = read().payload();
    assertThat(payload.getShort() + "." + payload.getShort())
        .as("the method with %s", UTF_8.decode(payload.duplicate()))
        .isEqualTo(classId + "." + methodId);
    return payload;
  }

  int connectionCloseCode() throws IOException {
    return expect(10, 50).getShort();
  }

  /** All that comes until the server hangs up. */
  byte[] rest() throws IOException {
    ByteArrayOutputStream rest = new ByteArrayOutputStream();
    try {
      in.transferTo(rest);
    } catch (SocketException reset) {
      // That is how RabbitMQ hangs up.
    }
    return rest.toByteArray();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
