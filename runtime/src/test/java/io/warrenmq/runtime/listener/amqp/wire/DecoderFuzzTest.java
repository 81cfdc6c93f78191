package io.warrenmq.runtime.listener.amqp.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.impl.LongStringHelper;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.embedded.EmbeddedChannel;
import io.warrenmq.runtime.amqp091.Envelopes;
import io.warrenmq.runtime.listener.amqp.wire.Properties.Property;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DecoderFuzzTest {
  private static final int ROUNDS = 20_000;

  private static Object value(Random random, int depth) {
    return switch (random.nextInt(depth < 4 ? 12 : 10)) {
      case 0 -> random.nextBoolean();
      case 1 -> (byte) random.nextInt();
      case 2 -> (short) random.nextInt();
      case 3 -> random.nextInt();
      case 4 -> random.nextLong();
      case 5 -> random.nextFloat();
      case 6 -> random.nextDouble();
      case 7 -> BigDecimal.valueOf(random.nextInt(), random.nextInt(5));
      case 8 -> Date.from(Instant.ofEpochSecond(random.nextInt(1 << 30)));
      case 9 -> LongStringHelper.asLongString("ü".repeat(random.nextInt(5)));
      case 10 -> Stream.generate(() -> value(random, depth + 1)).limit(random.nextInt(3)).toList();
      default -> table(random, depth + 1);
    };
  }

  private static Map<String, Object> table(Random random, int depth) {
    Map<String, Object> table = new HashMap<>();
    for (int left = random.nextInt(4); left > 0; left--) {
      table.put("name" + left, value(random, depth));
    }
    return table;
  }

  private static BasicProperties properties(Random random) {
    return new BasicProperties.Builder()
        .contentType(random.nextBoolean() ? "text/plain" : null)
        .headers(table(random, 1))
        .priority(random.nextInt(256))
        .expiration(random.nextBoolean() ? "1000" : null)
        .timestamp(random.nextBoolean() ? Date.from(Instant.EPOCH) : null)
        .appId(random.nextBoolean() ? "" : null)
        .build();
  }

  private static byte[] damaged(byte[] bytes, Random random) {
    byte[] copy =
        Arrays.copyOf(
            bytes, random.nextInt(8) == 0 ? 1 + random.nextInt(bytes.length) : bytes.length);
    for (int left = random.nextInt(3); left >= 0; left--) {
      copy[random.nextInt(copy.length)] = (byte) random.nextInt();
    }
    return copy;
  }

  @Test
  void aChangeGivesWhatTheClientLibraryWouldHaveWritten() {
    for (int seed = 0; seed < ROUNDS / 10; seed++) {
      Random random = new Random(seed);
      BasicProperties sent = properties(random);
      Map<String, Object> changes = table(random, 1);
      Map<String, Object> headers = new HashMap<>(sent.getHeaders());
      headers.putAll(changes);

      Properties changed =
          Properties.of(sent)
              .withHeaders(changes)
              .without(Property.EXPIRATION)
              .with(Property.REPLY_TO, "ü");

      assertThat(changed.headers().toMap()).as("seed %d", seed).isEqualTo(headers);
      assertThat(changed.without(Property.HEADERS).bytes())
          .as("seed %d", seed)
          .isEqualTo(
              Properties.of(sent.builder().headers(null).expiration(null).replyTo("ü").build())
                  .bytes());
    }
  }

  @Test
  void aChangeKeepsTheOrderAndTheUnsignedTypesOfOtherHeaders() {
    HexFormat hex = HexFormat.ofDelimiter(" ");
    Table table = Table.parse(hex.parseHex("01 7a 42 ff 01 6d 56 01 61 75 ff fe"));
    assertThat(hex.formatHex(table.with(Map.of("m", true)).entries()))
        .isEqualTo("01 7a 42 ff 01 61 75 ff fe 01 6d 74 01");
  }

  @Test
  void bothLettersForALongAreReadAtAnyDepth() {
    String minusTwo = "ff ff ff ff ff ff ff fe";
    byte[] entries =
        HexFormat.ofDelimiter(" ")
            .parseHex("01 61 4c " + minusTwo + " 01 62 41 00 00 00 09 4c " + minusTwo);
    Table table = Table.parse(entries.clone());
    assertThat(table.toMap()).isEqualTo(Map.of("a", -2L, "b", List.of(-2L)));
    assertThat(table.entries()).isEqualTo(entries);
  }

  @Test
  void damagedPropertiesAreRefusedOrElseCanBeUsedInEveryWay() {
    int refused = 0;
    for (int seed = 0; seed < ROUNDS; seed++) {
      Random random = new Random(seed);
      byte[] bytes = damaged(Properties.of(properties(random)).bytes(), random);
      Properties parsed;
      try {
        parsed = Properties.parse(bytes);
      } catch (AmqpException fault) {
        refused++;
        continue;
      }
      assertThat(catchThrowable(() -> use(parsed))).as("seed %d", seed).isNull();
    }
    assertThat(refused).isBetween(ROUNDS / 10, ROUNDS * 9 / 10);
  }

  private static void use(Properties properties) {
    BasicProperties.Builder decoded =
        new BasicProperties.Builder()
            .contentType(properties.text(Property.CONTENT_TYPE))
            .priority(properties.priority())
            .headers(properties.withHeaders(Map.of("name1", 1)).headers().toMap());
    Envelopes.envelope(decoded.build(), "", new byte[0]);
  }

  @Test
  void framesAreTheSameHoweverTheirBytesArriveAndDamageEndsThem() {
    int broken = 0;
    for (int seed = 0; seed < ROUNDS / 10; seed++) {
      Random random = new Random(seed);
      EmbeddedChannel socket = new EmbeddedChannel();
      FrameWriter writer = new FrameWriter(socket);
      writer
          .method(1, Method.BASIC_PUBLISH)
          .shortInt(0)
          .shortString("")
          .shortString("key")
          .bit(false)
          .end();
      writer.content(
          1, Properties.of(properties(random)).bytes(), new byte[1 + random.nextInt(20)]);
      writer.heartbeat();
      writer.flush();
      ByteBuf written = socket.readOutbound();
      byte[] whole = ByteBufUtil.getBytes(written);
      written.release();

      assertThat(split(whole, () -> 1 + random.nextInt(9))).as("seed %d", seed).hasSize(4);
      byte[] bytes = damaged(whole, random);
      List<String> frames = split(bytes, () -> bytes.length);
      assertThat(split(bytes, () -> 1 + random.nextInt(9))).as("seed %d", seed).isEqualTo(frames);
      broken += frames.contains("fault") ? 1 : 0;
    }
    assertThat(broken).isPositive();
  }

  private static List<String> split(byte[] bytes, IntSupplier pieceSizes) {
    UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(false);
    FrameReader reader = new FrameReader(allocator);
    List<String> frames = new ArrayList<>();
    for (int at = 0, size; at < bytes.length; at += size) {
      size = Math.min(pieceSizes.getAsInt(), bytes.length - at);
      reader.add(allocator.buffer().writeBytes(bytes, at, size));
      try {
        for (Frame frame = reader.next(); frame != null; frame = reader.next()) {
          byte[] payload = frame.payload().bytes(frame.payload().remaining());
          frames.add(frame.type() + " " + frame.channel() + " " + Arrays.toString(payload));
        }
      } catch (AmqpException fault) {
        frames.add("fault");
      }
      reader.trim();
    }
    reader.discard();
    assertThat(allocator.metric().usedHeapMemory()).isZero();
    return frames;
  }
}
