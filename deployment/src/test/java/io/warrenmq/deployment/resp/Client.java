package io.warrenmq.deployment.resp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/** A raw socket. A line comes back with its type mark, a bulk as text and an array as a list. */
final class Client implements AutoCloseable {
  static final String NIL = "$-1";

  final Socket socket;
  private final InputStream in;

  Client(int port) throws IOException {
    this(new Socket(InetAddress.getLoopbackAddress(), port));
  }

  Client(Socket socket) throws IOException {
    this.socket = socket;
    socket.setSoTimeout(60_000);
    socket.setTcpNoDelay(true);
    in = new BufferedInputStream(socket.getInputStream());
  }

  static String array(String... words) {
    StringBuilder text = new StringBuilder("*" + words.length + "\r\n");
    for (String word : words) {
      text.append("$" + word.getBytes(UTF_8).length + "\r\n" + word + "\r\n");
    }
    return text.toString();
  }

  void write(String bytes) throws IOException {
    socket.getOutputStream().write(bytes.getBytes(UTF_8));
  }

  /** Sends the words of the line as an array, and does not wait. */
  void send(String line) throws IOException {
    write(array(line.split(" ", -1)));
  }

  Object call(String line) throws IOException {
    send(line);
    return read();
  }

  String text(String line) throws IOException {
    return (String) call(line);
  }

  /** The body in a reply of id and body. */
  String dequeue(String arguments) throws IOException {
    return body(call("DEQUEUE " + arguments));
  }

  static String body(Object reply) {
    return (String) (reply instanceof List<?> pair ? pair.get(1) : reply);
  }

  Object read() throws IOException {
    String line = line();
    if (line.startsWith("$") && !line.equals(NIL)) {
      String bulk = new String(in.readNBytes(Integer.parseInt(line.substring(1))), UTF_8);
      assertThat(line()).isEmpty();
      return bulk;
    }
    return line.startsWith("*") ? read(Integer.parseInt(line.substring(1))) : line;
  }

  List<Object> read(int count) throws IOException {
    List<Object> replies = new ArrayList<>();
    while (replies.size() < count) {
      replies.add(read());
    }
    return replies;
  }

  /** All that comes before the server closes. */
  String rest() throws IOException {
    return new String(in.readAllBytes(), UTF_8);
  }

  private String line() throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    for (int next = in.read(); next != '\r'; next = in.read()) {
      if (next < 0) {
        throw new EOFException();
      }
      line.write(next);
    }
    assertThat(in.read()).isEqualTo('\n');
    return line.toString(UTF_8);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
