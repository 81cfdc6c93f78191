package io.warrenmq.deployment.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMinutes;

import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.warrenmq.MessageView;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.TestClock;
import io.warrenmq.Warren;
import io.warrenmq.WarrenQueue;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A test of an application whose queues start empty and whose clock moves only when told. */
public abstract class FrozenApp {
  protected static final Duration PATIENCE = ofMinutes(1);

  @Inject protected Warren warren;
  @Inject protected TestClock clock;
  @Inject protected Inbox inbox;

  protected Instant start;

  /** Each line of the settings goes on from {@code quarkus.warren.}, unless it is a channel's. */
  protected static QuarkusUnitTest app(String settings, Class<?>... beans) {
    return new QuarkusUnitTest()
        .withApplicationRoot(jar -> jar.addClasses(beans).addClass(Inbox.class))
        .withConfiguration(settings.replaceAll("(?m)^(?!mp\\.)(?=\\S)", "quarkus.warren."));
  }

  @BeforeEach
  public void startAfresh() {
    clock.reset();
    clock.freeze();
    inbox.clear();
    start = clock.now();
  }

  @AfterEach
  public void letHandlersGo() {
    inbox.releaseAll();
  }

  /** Returns once all that is due has been handled. */
  protected void settle() {
    clock.advance(Duration.ZERO);
  }

  protected static <T> T done(Uni<T> call) {
    return call.await().atMost(PATIENCE);
  }

  protected static <T> List<T> all(Multi<T> items) {
    return done(items.collect().asList());
  }

  protected static List<String> bodies(Multi<MessageView> messages) {
    return all(messages).stream().map(message -> new String(message.body(), UTF_8)).toList();
  }

  protected static OutgoingMetadata.Builder with() {
    return OutgoingMetadata.builder();
  }

  protected static OutgoingMetadata after(Duration delay) {
    return OutgoingMetadata.ofDelay(delay);
  }

  protected static void sendAll(WarrenQueue queue, String... payloads) {
    Stream.of(payloads).forEach(payload -> done(queue.send(payload)));
  }
}
