package io.warrenmq.interop;

import static io.warrenmq.interop.AmqpSocket.fields;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Whole sessions with a few bytes changed. Each must end in order, with no failure in the server.
 */
@Tag("warren")
class AmqpFuzzIT extends AmqpScenario {
  private static final int SESSIONS = 400;

  @SuppressWarnings("ArrayRecordComponent") // The test changes it in place.
  private record Part(int type, byte[] payload) {}

  private static Part method(int classId, int methodId, Object... arguments) throws IOException {
    return new Part(1, fields((short) classId, (short) methodId, fields(arguments)));
  }

  private static byte[] table(Object... entries) throws IOException {
    return fields(fields(entries).length, fields(entries));
  }

  private static List<Part> session(String name) throws IOException {
    short ticket = 0;
    byte none = 0;
    byte[] direct = fields((byte) 'S', 6, "direct".getBytes(UTF_8));
    byte[] headers =
        table("x-delay", (byte) 'b', (byte) 1, "list", (byte) 'A', 2, (byte) 't', none);
    List<Part> publish =
        List.of(
            method(60, 40, ticket, name, "key", (byte) 1),
            new Part(
                2,
                fields((short) 60, ticket, 2L, (short) 0xA900, "text", headers, (byte) 3, "9000")),
            new Part(3, new byte[2]));
    List<Part> parts = new ArrayList<>();
    parts.add(method(40, 10, ticket, name, "topic", (byte) 4, table("x-delayed-type", direct)));
    parts.add(
        method(
            50,
            10,
            ticket,
            name,
            (byte) 4,
            table("x-max-priority", (byte) 'I', 5, "x-dead-letter-exchange", direct)));
    parts.add(method(50, 20, ticket, name, name, "#", none, 0));
    parts.add(method(60, 10, 0, (short) 5, none));
    parts.add(method(60, 20, ticket, name, "tag", none, 0));
    parts.addAll(publish);
    parts.add(method(90, 10));
    parts.addAll(publish);
    parts.add(method(90, 20));
    parts.add(method(60, 70, ticket, name, none));
    parts.add(method(60, 120, 0L, (byte) 1));
    parts.add(method(60, 30, "tag", none));
    parts.add(method(50, 30, ticket, name, none));
    parts.add(method(20, 40, (short) 200, "bye", 0));
    return parts;
  }

  @Test
  void noSessionMakesTheServerFailOrHang() throws Exception {
    int logged = WarrenApp.shared().log().length();
    Set<Integer> endings = new HashSet<>();
    for (int seed = 0; seed < SESSIONS; seed++) {
      Random random = new Random(seed);
      List<Part> parts = session("fuzz-" + seed);
      int at = random.nextInt(parts.size());
      switch (random.nextInt(6)) {
        case 0 -> parts.remove(at);
        case 1 -> Collections.swap(parts, at, random.nextInt(parts.size()));
        default -> {
          byte[] payload = parts.get(at).payload();
          payload[random.nextInt(payload.length)] ^= (byte) (1 << random.nextInt(8));
        }
      }
      endings.add(play(parts));
    }
    assertThat(endings).contains(200, 501, 505, 540).doesNotContain(541);
    assertThat(WarrenApp.shared().log().substring(logged)).doesNotContain(" ERROR ", "Exception");
    String queue = queue();
    send(queue, "alive");
    assertThat(drain(queue)).containsExactly("alive");
  }

  /** Returns the code of the connection's close. */
  private int play(List<Part> parts) throws IOException {
    try (AmqpSocket client = AmqpSocket.open(uri(), 0)) {
      for (Part part : parts) {
        client.frame(part.type(), 1, part.payload());
      }
      client.method(0, 10, 50, (short) 200, "bye", 0);
      while (true) {
        AmqpSocket.Frame frame = client.read();
        int method = frame.type() == 1 ? frame.payload().getInt() : 0;
        if (method == (10 << 16 | 50)) {
          return frame.payload().getShort();
        } else if (method == (10 << 16 | 51)) {
          return 200;
        }
      }
    }
  }
}
