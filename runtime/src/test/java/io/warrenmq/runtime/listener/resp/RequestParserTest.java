package io.warrenmq.runtime.listener.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.warrenmq.runtime.listener.resp.RequestParser.Bounds;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each character of a string here stands for one byte. */
class RequestParserTest {
  private static final Bounds SMALL = new Bounds(8, 300, 1000, 2000);
  private static final String SYNTAX = "*$\r\n-0123456789 \"'\\x";

  private record Parsed(List<List<String>> requests, String error) {}

  private static Parsed parse(String input, IntSupplier pieceSize) {
    RequestParser parser = new RequestParser(SMALL, bytes -> true);
    ByteBuf all = bytes(input);
    List<List<String>> requests = new ArrayList<>();
    try {
      while (all.isReadable()) {
        ByteBuf piece = all.readSlice(Math.min(all.readableBytes(), pieceSize.getAsInt()));
        for (Request request; (request = parser.next(piece)) != null; ) {
          List<String> words = new ArrayList<>();
          while (request.hasMore()) {
            words.add(new String(request.bytes(), ISO_8859_1));
          }
          requests.add(words);
        }
        assertThat(piece.isReadable()).isFalse();
      }
      return new Parsed(requests, null);
    } catch (ProtocolError e) {
      return new Parsed(requests, e.getMessage());
    }
  }

  private static Parsed parse(String input) {
    return parse(input, () -> Integer.MAX_VALUE);
  }

  private static ByteBuf bytes(String text) {
    return Unpooled.wrappedBuffer(text.getBytes(ISO_8859_1));
  }

  private static String noise(Random random, int mostLength) {
    StringBuilder text = new StringBuilder();
    for (int left = random.nextInt(mostLength + 1); left > 0; left--) {
      text.append(
          random.nextInt(4) > 0
              ? SYNTAX.charAt(random.nextInt(SYNTAX.length()))
              : (char) random.nextInt(256));
    }
    return text.toString();
  }

  private static List<List<String>> someRequests(Random random) {
    return Stream.generate(
            () -> Stream.generate(() -> noise(random, 40)).limit(random.nextInt(1, 9)).toList())
        .limit(5)
        .toList();
  }

  private static String encode(List<List<String>> requests, Random random) {
    return requests.stream()
        .map(words -> random.nextBoolean() ? asArray(words) : asInline(words))
        .collect(joining());
  }

  private static String asArray(List<String> words) {
    return words.stream()
        .map(word -> "$" + word.length() + "\r\n" + word + "\r\n")
        .collect(joining("", "*" + words.size() + "\r\n", ""));
  }

  private static String asInline(List<String> words) {
    return words.stream()
        .map(
            word ->
                word.chars()
                    .mapToObj(c -> "\\x" + Integer.toHexString(256 + c).substring(1))
                    .collect(joining("", "\"", "\"")))
        .collect(joining(" ", "", "\r\n"));
  }

  @Test
  void anyBytesComeBackAsTheyWereSentWhereverTheInputIsCut() {
    for (int seed = 0; seed < 1000; seed++) {
      Random random = new Random(seed);
      List<List<String>> requests = someRequests(random);

      assertThat(parse(encode(requests, random), () -> random.nextInt(1, 50)))
          .as("seed %d", seed)
          .isEqualTo(new Parsed(requests, null));
    }
  }

  @Test
  void damagedInputGivesBoundedRequestsOrAProtocolErrorWhereverItIsCut() {
    int errors = 0;
    int runs = 10_000;
    for (int seed = 0; seed < runs; seed++) {
      Random random = new Random(seed);
      StringBuilder input = new StringBuilder(encode(someRequests(random), random));
      for (int damage = random.nextInt(1, 4); damage > 0; damage--) {
        int at = random.nextInt(input.length());
        input.replace(at, at + random.nextInt(3), noise(random, random.nextBoolean() ? 2 : 20));
      }

      Parsed whole = parse(input.toString());
      assertThat(parse(input.toString(), () -> random.nextInt(1, 20)))
          .as("seed %d", seed)
          .isEqualTo(whole);
      assertThat(whole.requests())
          .as("seed %d", seed)
          .allMatch(
              words -> !words.isEmpty() && String.join("", words).length() <= SMALL.lineBytes());
      errors += whole.error() == null ? 0 : 1;
    }
    assertThat(errors).isBetween(runs / 10, runs - runs / 20);
  }

  @Test
  void inlineCommandsReadAsPeopleTypeThem() {
    assertThat(parse("  ENQUEUE\tq  {\"a\":\"it's\"}\n\r\n*0\r\nx 'a\\n\\'b' \"c\\n\\\"\" ''\r\n"))
        .isEqualTo(
            new Parsed(
                List.of(
                    List.of("ENQUEUE", "q", "{\"a\":\"it's\"}"),
                    List.of("x", "a\\n'b", "c\n\"", "")),
                null));
  }

  @Test
  void aLengthIsRefusedWhenItIsAnnounced() {
    String full = "$300\r\n" + "x".repeat(300) + "\r\n";

    assertThat(parse("*8\r\n" + full.repeat(3) + "$100\r\n").error()).isNull();
    assertThat(parse("*8\r\n" + full.repeat(3) + "$101\r\n").error()).contains("too large");
    assertThat(parse("*1\r\n$301\r\n").error()).contains("too large");
    assertThat(parse("*9\r\n").error()).contains("8 arguments");
    assertThat(parse("*" + "9".repeat(30)).error()).isEqualTo("invalid length");
    assertThat(parse("x".repeat(1999) + "\r\n*1\r\n$" + "0".repeat(30)).error())
        .isEqualTo("invalid length");
  }

  @Test
  void memoryIsTakenOnlyAsBytesComeAndOnlyWhileThereIsRoom() throws ProtocolError {
    AtomicLong reserved = new AtomicLong();
    RequestParser parser =
        new RequestParser(
            Bounds.forMessagesOf(16 << 20), bytes -> reserved.addAndGet(bytes) < 1 << 20);

    assertThat(parser.next(bytes("*1\r\n$16000000\r\nx"))).isNull();
    assertThat(reserved).hasValue(0);
    assertThat(parser.next(bytes("x".repeat(200_000)))).isNull();
    assertThat(reserved).hasValueBetween(100_000, 400_000);
    assertThatThrownBy(() -> parser.next(bytes("x".repeat(2_000_000))))
        .hasMessageContaining("too many large commands");
  }
}
