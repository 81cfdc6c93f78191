package io.warrenmq.deployment.channels;

import static io.warrenmq.deployment.channels.portable.Apps.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.helpers.test.AssertSubscriber;
import io.smallrye.reactive.messaging.MutinyEmitter;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.nio.file.Path;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Outgoing;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OnlyKafkaTest {
  private static final String DIRECTORY = "target/never-made";

  @RegisterExtension
  static final QuarkusUnitTest APP = KafkaApps.besideKafka("quarkus.warren.directory=" + DIRECTORY);

  @Inject
  @Channel("inner")
  MutinyEmitter<String> inner;

  @Inject
  @Channel("outer")
  Multi<String> outer;

  @Test
  void anApplicationThatOptsNothingInOpensNoStore() {
    AssertSubscriber<String> results = outer.subscribe().withSubscriber(AssertSubscriber.create(1));
    await(inner.send("x"));

    results.awaitItems(1).assertItems("X");
    assertThat(Path.of(DIRECTORY)).doesNotExist();
  }

  @ApplicationScoped
  static class Handlers {
    @Incoming("inner")
    @Outgoing("outer")
    Multi<String> upper(Multi<String> texts) {
      return texts.map(text -> text.replace('x', 'X'));
    }
  }
}
