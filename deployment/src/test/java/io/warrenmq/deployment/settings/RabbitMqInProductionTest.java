package io.warrenmq.deployment.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quarkus.builder.Version;
import io.quarkus.maven.dependency.Dependency;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.warrenmq.Feature;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.WarrenQueue;
import io.warrenmq.deployment.support.FrozenApp;
import io.warrenmq.deployment.support.Inbox;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.transaction.RollbackException;
import jakarta.transaction.UserTransaction;
import java.time.Duration;
import java.util.List;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RabbitMqInProductionTest extends FrozenApp {
  private static final String REFUSED = "is not available with quarkus.warren.backend=rabbitmq";

  @RegisterExtension
  static final QuarkusUnitTest APP =
      new QuarkusUnitTest()
          .withApplicationRoot(jar -> jar.addClasses(Handlers.class, Inbox.class))
          .setForcedDependencies(
              List.of(Dependency.of("io.quarkus", "quarkus-narayana-jta", Version.getVersion())))
          .withConfiguration(
              """
          %prod.quarkus.warren.backend=rabbitmq
          %prod.quarkus.warren.rabbitmq.uris=${RABBIT_URIS}
          """);

  @ApplicationScoped
  static class Handlers {
    @Inject Inbox inbox;

    @Incoming("tasks")
    void tasks(String payload, IncomingMetadata metadata) {
      inbox.accept(payload, metadata);
    }
  }

  @Inject
  @Channel("tasks")
  MutinyEmitter<String> emitter;

  @Inject UserTransaction transaction;

  private void emit(OutgoingMetadata.Builder metadata) {
    done(emitter.sendMessage(Message.of("task").addMetadata(metadata.build())));
  }

  @Test
  void whatProductionWouldRefuseIsRefusedAndSupportsSaysSo() {
    WarrenQueue tasks = warren.queue("tasks");

    assertThat(warren.supports(Feature.KEYS)).isFalse();
    assertThat(warren.supports(Feature.GROUPS)).isFalse();
    assertThatThrownBy(() -> emit(with().withKey("k"))).hasMessageContainingAll("withKey", REFUSED);
    assertThatThrownBy(() -> emit(with().withGroup("g")))
        .hasMessageContainingAll("withGroup", REFUSED);
    assertThatThrownBy(() -> emit(with().withHeader("CC", "x"))).hasMessageContaining("'CC'");
    assertThatThrownBy(() -> done(tasks.cancel("k"))).hasMessageContainingAll("cancel", REFUSED);

    settle();
    assertThat(inbox.seen()).isEmpty();
  }

  @Test
  void aKeyInsideATransactionFailsItsCommitAndARollbackStillRemovesItsSends() throws Exception {
    transaction.begin();
    emit(with());
    assertThatThrownBy(() -> emit(with().withKey("k"))).hasMessageContaining(REFUSED);
    assertThatThrownBy(transaction::commit).isInstanceOf(RollbackException.class);

    settle();
    assertThat(inbox.seen()).isEmpty();
  }

  @Test
  void theTestClockStays() {
    emit(with().withDelay(Duration.ofHours(1)));

    clock.advance(Duration.ofHours(1));

    assertThat(warren.supports(Feature.TEST_CLOCK)).isTrue();
    assertThat(inbox.payloads()).containsExactly("task");
  }
}
