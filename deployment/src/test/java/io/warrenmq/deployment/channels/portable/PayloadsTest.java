package io.warrenmq.deployment.channels.portable;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static io.warrenmq.deployment.channels.portable.Apps.await;
import static io.warrenmq.deployment.channels.portable.Apps.eventually;
import static io.warrenmq.deployment.channels.portable.Apps.stats;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.reactive.messaging.MessageConverter;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.Warren;
import io.warrenmq.WarrenException;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.lang.reflect.Type;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZonedDateTime;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PayloadsTest {
  @RegisterExtension static final QuarkusUnitTest APP = app("");

  record Order(String customer, Optional<String> note, Instant placedAt) {}

  record Page<T>(List<T> items) {}

  record Money(long cents) {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
  @JsonSubTypes(@JsonSubTypes.Type(value = Circle.class, name = "circle"))
  interface Shape {}

  record Circle(int radius) implements Shape {}

  record Box<T>(T content) {}

  record Drawing(
      Map<String, Object> notes, @JsonTypeInfo(use = JsonTypeInfo.Id.NONE) Object plain) {}

  record Times(ZonedDateTime zoned, OffsetDateTime offset, OffsetTime time) {}

  record Agenda(
      Map<ZonedDateTime, List<ZonedDateTime>> slots,
      @JsonFormat(pattern = "dd.MM.yyyy HH:mmXXX") ZonedDateTime printed) {}

  record Moments(Instant zoned, OffsetDateTime offset, Date date) {}

  private static final Order ORDER = new Order("Zoë", Optional.of("ring twice"), Instant.EPOCH);

  @Inject Warren warren;
  @Inject Seen seen;

  @Inject
  @Channel("orders")
  MutinyEmitter<Object> orders;

  private Object roundTrip(String queue, Object payload) {
    int before = seen.now(queue).size();
    await(warren.queue(queue).send(payload));
    return seen.await(queue, before + 1).get(before);
  }

  @Test
  void recordsAndGenericsArriveAsTheDeclaredType() {
    assertThat(roundTrip("pages", new Page<>(List.of(ORDER))))
        .isEqualTo(new Page<>(List.of(ORDER)));
    assertThat(roundTrip("maps", Map.of("a", List.of(ORDER))))
        .isEqualTo(Map.of("a", List.of(ORDER)));
    assertThat(roundTrip("numbers", 7)).isEqualTo(7L);
    assertThat(roundTrip("shapes", List.of(new Circle(2)))).isEqualTo(List.of(new Circle(2)));
  }

  @Test
  void aPolymorphicValueKeepsItsTypeNameInAnyContainer() {
    Shape circle = new Circle(2);
    Object nested = Map.of("a", List.of(Set.of(Optional.of(new Box<>(circle)))));
    Object page = new Page<>(List.of(circle));

    assertThat(roundTrip("shape-maps", Map.of("a", circle))).isEqualTo(Map.of("a", circle));
    assertThat(roundTrip("nested-shapes", nested)).isEqualTo(nested);
    assertThat(roundTrip("shape-pages", page)).isEqualTo(page);
    assertThat(roundTrip("shapes", new Object[] {circle})).isEqualTo(List.of(circle));
    assertThat(roundTrip("shapes", new Shape[] {circle})).isEqualTo(List.of(circle));
    assertThat(roundTrip("shapes", Optional.of(List.of(circle)))).isEqualTo(List.of(circle));
    assertThat(roundTrip("texts", new Drawing(Map.of("a", circle), circle)))
        .isEqualTo(
            "{'notes':{'a':{'@type':'circle','radius':2}},'plain':{'radius':2}}"
                .replace('\'', '"'));
  }

  @Test
  void datesKeepTheirZoneAndOffset() {
    for (String text :
        List.of(
            "2027-07-01T00:30+02:00[Europe/Berlin]",
            "2027-10-31T02:30+01:00[Europe/Berlin]",
            "2027-07-01T00:30:00.123456789Z[UTC]",
            "2027-07-01T00:30-03:30")) {
      ZonedDateTime zoned = ZonedDateTime.parse(text);
      OffsetDateTime offset = zoned.toOffsetDateTime();
      Times times = new Times(zoned, offset, offset.toOffsetTime());
      assertThat(roundTrip("times", times)).isEqualTo(times);
      assertThat(roundTrip("moments", Map.of("zoned", zoned, "offset", zoned, "date", zoned)))
          .isEqualTo(new Moments(zoned.toInstant(), offset, Date.from(zoned.toInstant())));
    }
  }

  @Test
  void aKeyKeepsItsZoneAndTheApplicationsPatternHolds() {
    ZonedDateTime berlin = ZonedDateTime.parse("2027-07-01T00:30+02:00[Europe/Berlin]");
    Agenda agenda = new Agenda(Map.of(berlin, List.of(berlin)), berlin.withFixedOffsetZone());

    assertThat(roundTrip("agendas", agenda)).isEqualTo(agenda);
    assertThat(roundTrip("texts", agenda)).asString().contains("01.07.2027 00:30+02:00");
    assertThat(roundTrip("texts", berlin)).asString().endsWith("[Europe/Berlin]\"");
  }

  @Test
  void aDateThatWasStoredWithoutItsZoneIsReadAtItsOffset() {
    assertThat(roundTrip("times", "{\"zoned\":\"2027-07-01T00:30:00+02:00\"}"))
        .isEqualTo(new Times(ZonedDateTime.parse("2027-07-01T00:30+02:00"), null, null));
  }

  @Test
  void jsonMayStartWithAByteOrderMark() {
    assertThat(roundTrip("json", "\uFEFF{\"a\":\"é\"}")).isEqualTo(JsonObject.of("a", "é"));
    assertThat(roundTrip("json-arrays", "\uFEFF[1]")).isEqualTo(JsonArray.of(1));
    assertThat(roundTrip("numbers", "\uFEFF7\r\n")).isEqualTo(7L);
    assertThat(roundTrip("texts", "\uFEFFkept")).isEqualTo("\uFEFFkept");
  }

  @Test
  void bytesAndTextTravelAsTheyAre() {
    byte[] bytes = {0, -1, 2};
    assertThat(roundTrip("bytes", bytes)).isEqualTo(bytes);
    assertThat(roundTrip("bytes", "é")).isEqualTo("é".getBytes(UTF_8));
    assertThat(roundTrip("bytes", new byte[0])).isEqualTo(new byte[0]);
    assertThat(roundTrip("buffers", Buffer.buffer(bytes))).isEqualTo(Buffer.buffer(bytes));
    assertThat(roundTrip("texts", "no \"JSON\" 日本")).isEqualTo("no \"JSON\" 日本");
    assertThat(roundTrip("texts", new Money(5))).isEqualTo("{\"cents\":5}");
    assertThat(roundTrip("json", JsonObject.of("a", 1))).isEqualTo(JsonObject.of("a", 1));
  }

  @Test
  void aHandlerOfObjectGetsWhatTheContentTypeSays() {
    assertThat(roundTrip("objects", new Money(5))).isEqualTo(Map.of("cents", 5));
    assertThat(roundTrip("objects", "text")).isEqualTo("text");

    var upperCase = OutgoingMetadata.builder().withContentType("Application/JSON").build();
    await(warren.queue("objects").send("[1]", upperCase));
    assertThat(seen.await("objects", 3)).last().isEqualTo(List.of(1));
  }

  @Test
  void unreadableBodiesAreDeadLetteredWholeAndTheChannelLives() {
    List<String> broken = List.of("{\"customer\":", "null", "", "{} {}", "[".repeat(5000));
    await(orders.send(ORDER));
    broken.forEach(body -> await(orders.send(body)));
    await(orders.send("{\"customer\":\"Al\",\"oneTooMany\":1}".getBytes(UTF_8)));

    assertThat(seen.await("orders", 2))
        .containsExactly(ORDER, new Order("Al", Optional.empty(), null));
    assertThat(seen.await("orders.dead", broken.size()))
        .containsExactlyInAnyOrderElementsOf(broken);
  }

  @Test
  void theApplicationsConverterWinsAndItsFailureIsAnUnreadablePayload() {
    await(warren.queue("money").send("$oops"));
    assertThat(roundTrip("money", "$12")).isEqualTo(new Money(1200));
    assertThat(roundTrip("money", new Money(5))).isEqualTo(new Money(5));
    eventually().until(() -> stats("money").dead() == 1 && stats("money").inFlight() <= 0);
  }

  @Test
  void aPayloadThatCannotBeWrittenFailsOnlyItsSend() {
    assertThatThrownBy(() -> await(orders.send(new Object())))
        .isInstanceOf(WarrenException.class)
        .hasMessageContaining("java.lang.Object cannot be written as JSON");
  }

  @ApplicationScoped
  static class Readers {
    @Inject Seen seen;

    @Incoming("orders")
    void order(Order order) {
      seen.add("orders", order);
    }

    @Incoming("orders.dead")
    void dead(String body) {
      seen.add("orders.dead", body);
    }

    @Incoming("pages")
    CompletionStage<Void> page(Message<Page<Order>> page) {
      seen.add("pages", page.getPayload());
      return page.ack();
    }

    @Incoming("maps")
    void map(Map<String, List<Order>> map) {
      seen.add("maps", map);
    }

    @Incoming("numbers")
    void number(long number) {
      seen.add("numbers", number);
    }

    @Incoming("shapes")
    void shapes(List<Shape> shapes) {
      seen.add("shapes", shapes);
    }

    @Incoming("shape-maps")
    void shapeMap(Map<String, Shape> payload) {
      seen.add("shape-maps", payload);
    }

    @Incoming("nested-shapes")
    void nestedShapes(Map<String, List<Set<Optional<Box<Shape>>>>> payload) {
      seen.add("nested-shapes", payload);
    }

    @Incoming("shape-pages")
    void shapePage(Page<Shape> payload) {
      seen.add("shape-pages", payload);
    }

    @Incoming("times")
    void times(Times payload) {
      seen.add("times", payload);
    }

    @Incoming("agendas")
    void agenda(Agenda payload) {
      seen.add("agendas", payload);
    }

    @Incoming("moments")
    void moments(Moments payload) {
      seen.add("moments", payload);
    }

    @Incoming("json-arrays")
    void jsonArray(JsonArray payload) {
      seen.add("json-arrays", payload);
    }

    @Incoming("bytes")
    void bytes(byte[] bytes) {
      seen.add("bytes", bytes);
    }

    @Incoming("buffers")
    void buffer(Buffer buffer) {
      seen.add("buffers", buffer);
    }

    @Incoming("texts")
    void text(String text) {
      seen.add("texts", text);
    }

    @Incoming("json")
    void json(JsonObject json) {
      seen.add("json", json);
    }

    @Incoming("objects")
    void object(Object object) {
      seen.add("objects", object);
    }

    @Incoming("money")
    void money(Money money) {
      seen.add("money", money);
    }
  }

  @ApplicationScoped
  static class Dollars implements MessageConverter {
    @Override
    public boolean canConvert(Message<?> in, Type target) {
      return target.equals(Money.class) && ((byte[]) in.getPayload())[0] == '$';
    }

    @Override
    public Message<?> convert(Message<?> in, Type target) {
      return Message.of(
          new Money(
              100 * Long.parseLong(new String((byte[]) in.getPayload(), UTF_8).substring(1))));
    }
  }
}
