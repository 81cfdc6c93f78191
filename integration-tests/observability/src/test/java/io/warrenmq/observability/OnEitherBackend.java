package io.warrenmq.observability;

import static io.warrenmq.observability.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.warrenmq.MessageTooLargeException;
import io.warrenmq.observability.App.Check;
import io.warrenmq.observability.ExportedSpans.Exported;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/**
 * What holds on both back ends. The tests share one application, so each has payloads of its own.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OnEitherBackend {
  private static final String ID = "messaging.message.id";
  private static final String OUTCOME = "messaging.warren.outcome";

  App app;
  private Path directory;
  private List<String> settings;

  /** Starts what the back end needs, and gives its settings. */
  abstract List<String> backend() throws Exception;

  @BeforeAll
  void start(@TempDir Path temporary) throws Exception {
    directory = temporary;
    settings = backend();
    app = new App(directory, settings);
  }

  @AfterAll
  void stop() throws Exception {
    app.close();
  }

  @Test
  void aMessageDueAtOnceContinuesTheTraceOfItsRequestWithItsBaggage() throws Exception {
    Exported send = sendIn("/emit/orders?payload=plain");

    Exported attempt = attemptsAt(send, 1).get(0);
    assertThat(List.of(send.name(), send.kind())).containsExactly("send orders", "PRODUCER");
    assertThat(span(it -> it.id().equals(send.parent())).kind()).isEqualTo("SERVER");
    assertThat(List.of(attempt.name(), attempt.kind()))
        .containsExactly("process orders", "CONSUMER");
    assertThat(attempt.parent()).isEqualTo(send.id());
    assertThat(attempt.failed()).isFalse();
    assertThat(attempt.attributes())
        .containsEntry("messaging.system", "warren")
        .containsEntry("messaging.operation.type", "process")
        .containsEntry("messaging.destination.name", "orders")
        .containsEntry(ID, send.attributes().get(ID))
        .containsEntry(OUTCOME, "ack");
    assertThat(work("plain").parent()).isEqualTo(attempt.id());
    assertThat(work("plain").attributes()).containsEntry("tenant", "acme");
  }

  @Test
  void eachAttemptLinksToTheSenderAcrossADelayAndARestart() throws Exception {
    Exported send = sendIn("/emit/later?payload=flaky-reminder&delay=PT1.5S");
    app.close();
    app =
        new App(
            directory,
            Stream.concat(settings.stream(), Stream.of("mp.messaging.incoming.later.enabled=true"))
                .toList());

    List<Exported> attempts = attemptsAt(send, 2);
    assertThat(attempts)
        .extracting(
            it -> it.attributes().get("messaging.warren.attempt"),
            it -> it.attributes().get(OUTCOME),
            it -> it.attributes().get("error.type"),
            Exported::failed)
        .containsExactlyInAnyOrder(
            tuple("1", "nack", IllegalStateException.class.getName(), true),
            tuple("2", "ack", null, false));
    assertThat(attempts)
        .extracting(Exported::trace)
        .doesNotContain(send.trace())
        .doesNotHaveDuplicates();
    assertThat(app.spans(2, it -> it.name().equals("work flaky-reminder")))
        .allSatisfy(work -> assertThat(work.attributes()).containsEntry("tenant", "acme"));
  }

  @Test
  void anAsynchronousProcessorPassesTheTraceOn() throws Exception {
    Exported first = attemptsAt(sendIn("/emit/raw?payload=ore"), 1).get(0);

    Exported output = span(it -> it.parent().equals(first.id()));
    assertThat(output.name()).isEqualTo("send refined");
    assertThat(work("ore").parent()).isEqualTo(attemptsAt(output, 1).get(0).id());
  }

  @Test
  void aTemporaryQueueIsTracedUnderItsChannelsNameAndHasNoMeters() throws Exception {
    Exported attempt = attemptsAt(sendIn("/publish/news?payload=headline"), 1).get(0);

    assertThat(attempt.name()).isEqualTo("process ticker");
    assertThat(attempt.attributes()).containsEntry("messaging.destination.temporary", "true");
    assertThat(app.metrics().keySet()).isNotEmpty().noneMatch(sample -> sample.contains("ticker"));
  }

  @Test
  void aSpanProcessorThatThrowsCostsNoMessage() throws Exception {
    assertThat(app.post("/send/untraceable?payload=safe")).matches("[0-9]+_[0-9]+");

    assertThat(work("safe").parent()).matches("0+");
  }

  @Test
  void aRefusedSendFailsItsSpanAndIsCounted() throws Exception {
    String refused =
        "warren_sends_refused_total{destination=\"raw\",kind=\"queue\",reason=\"other\"}";
    assertThat(app.metrics()).containsEntry(refused, 0.0);

    for (String way : List.of("/emit", "/send")) {
      Exported send = sendIn(way + "/raw?payload=x&times=9000");
      assertThat(send.failed()).isTrue();
      assertThat(send.attributes())
          .containsEntry("error.type", MessageTooLargeException.class.getName());
    }

    assertThat(app.metrics()).containsEntry(refused, 2.0);
  }

  @Test
  void countersAndGaugesFollowTheMessages() throws Exception {
    for (String payload : List.of("fine", "flaky", "poison")) {
      app.post("/send/counted?payload=" + payload);
      app.post("/emit/unread?payload=" + payload);
    }

    eventually()
        .untilAsserted(
            () ->
                assertThat(app.metrics())
                    .containsEntry("warren_up", 1.0)
                    .containsEntry(of("counted", "messages_sent_total"), 3.0)
                    .containsEntry(of("counted", "messages_acked_total"), 2.0)
                    .containsEntry(of("counted", "messages_retried_total"), 1.0)
                    .containsEntry(of("counted", "messages_dead_lettered_total"), 1.0)
                    .containsEntry(of("counted", "messages_lateness_seconds_count"), 4.0)
                    .containsEntry(of("counted", "queue_dead"), 1.0)
                    .containsEntry(of("counted", "queue_ready"), 0.0)
                    .containsEntry(of("counted", "queue_consumers"), 1.0)
                    .containsEntry(of("unread", "queue_ready"), 3.0));
    assertThat(app.metrics().get(of("counted", "messages_lateness_seconds_sum")))
        .isStrictlyBetween(0.0, 600.0);
  }

  @Test
  void aQueueMadeAtRunTimeHasMetersUntilItIsDeleted() throws Exception {
    app.post("/send/tenant-7?payload=x");
    eventually()
        .untilAsserted(
            () ->
                assertThat(app.metrics())
                    .containsEntry(of("tenant-7", "queue_ready"), 1.0)
                    .containsEntry(of("tenant-7", "messages_sent_total"), 1.0));

    app.post("/delete/tenant-7");
    eventually()
        .untilAsserted(
            () ->
                assertThat(app.metrics().keySet())
                    .noneMatch(sample -> sample.contains("\"tenant-7\"")));
  }

  @Test
  void aLapsedHandlerIsNamedWhileItRunsAndTheApplicationStaysInService() throws Exception {
    assertThat(app.health("ready")).isEqualTo(Check.UP);
    Exported send = sendIn("/send/stubborn?payload=x");

    eventually()
        .until(
            () -> app.health("ready"), new Check("UP", Map.of("stuck-queues", "stubborn"))::equals);
    assertThat(app.health("live")).isEqualTo(Check.UP);

    app.post("/let-go/stubborn");
    eventually().until(() -> app.health("ready"), Check.UP::equals);
    Exported attempt = attemptsAt(send, 1).get(0);
    assertThat(attempt.failed()).isTrue();
    assertThat(attempt.attributes()).containsEntry(OUTCOME, "cut_off");
  }

  @Test
  void aDeserializerThatIgnoresItsInterruptIsNamedWhileItRuns() throws Exception {
    app.post("/send/slow-to-read?payload=1");

    Check stuck = new Check("UP", Map.of("stuck-queues", "slow-to-read"));
    eventually().until(() -> app.health("ready"), stuck::equals);

    app.post("/let-go/slow-to-read");
    eventually().until(() -> app.health("ready"), Check.UP::equals);
  }

  static String of(String queue, String meter) {
    return "warren_%s{queue=\"%s\"}".formatted(meter, queue);
  }

  /** Posts in a new trace, and gives the span of the first send in it. */
  private Exported sendIn(String path) throws Exception {
    String trace = UUID.randomUUID().toString().replace("-", "");
    app.post(path, "traceparent", "00-" + trace + "-00000000000000a1-01", "baggage", "tenant=acme");
    Exported request = span(it -> it.trace().equals(trace) && it.kind().equals("SERVER"));
    return span(it -> it.parent().equals(request.id()));
  }

  private List<Exported> attemptsAt(Exported send, int count) {
    return app.spans(count, it -> it.links().contains(send.id()));
  }

  private Exported work(String payload) {
    return span(it -> it.name().equals("work " + payload));
  }

  private Exported span(Predicate<Exported> chosen) {
    return app.spans(1, chosen).get(0);
  }
}
