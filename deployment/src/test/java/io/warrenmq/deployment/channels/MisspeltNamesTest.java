package io.warrenmq.deployment.channels;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static io.warrenmq.deployment.channels.portable.Apps.await;
import static io.warrenmq.deployment.channels.portable.Apps.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Uni;
import io.warrenmq.MessageState;
import io.warrenmq.UnknownQueueException;
import io.warrenmq.Warren;
import io.warrenmq.WarrenQueue;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.logging.Level;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Emitter;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MisspeltNamesTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app("")
          .setLogRecordPredicate(
              line ->
                  line.getLoggerName().equals("io.warrenmq.channels")
                      && line.getLevel().intValue() >= Level.WARNING.intValue())
          .assertLogRecords(
              records ->
                  assertThat(lines(records))
                      .containsExactly(
                          "Channel 'taks' sends to queue 'taks', which nothing in this application"
                              + " reads; did you mean 'tasks'?"));

  @Inject Warren warren;

  @Test
  void anUnknownQueueIsRefusedWithTheNearNameOfAChannels() {
    WarrenQueue slip = warren.queue("mial");
    for (Uni<?> call :
        List.of(slip.stats(), slip.cancel("key"), slip.browse(MessageState.READY).toUni())) {
      assertThatThrownBy(() -> await(call))
          .isInstanceOf(UnknownQueueException.class)
          .hasMessage("There is no queue 'mial'; did you mean 'mail'?");
    }
    assertThatThrownBy(() -> await(warren.queue("other").stats()))
        .hasMessage("There is no queue 'other'");
  }

  @ApplicationScoped
  static class Handlers {
    @Inject
    @Channel("taks")
    Emitter<String> misspelt;

    @Inject
    @Channel("mail")
    Emitter<String> mail;

    @Inject
    @Channel("shard-2")
    Emitter<String> readElsewhere;

    @Incoming("tasks")
    @Incoming("mail")
    @Incoming("shard-1")
    void all(String ignored) {}
  }
}
