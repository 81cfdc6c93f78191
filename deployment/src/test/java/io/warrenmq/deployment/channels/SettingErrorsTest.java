package io.warrenmq.deployment.channels;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.config.EnvConfigSource;
import io.smallrye.mutiny.Multi;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Map;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Emitter;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Outgoing;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SettingErrorsTest {
  private static final String IN = "mp.messaging.incoming.";
  private static final String OUT = "mp.messaging.outgoing.";

  @RegisterExtension
  static final QuarkusUnitTest APP =
      app(
              """
              \uFEFFmp.messaging.incoming.d.prefetch=1
              quarkus.warren.in-memory-channels=local,early
              mp.messaging.incoming.b.connector=warren\s
              mp.messaging.incoming.a.prefech=1
              mp.messaging.outgoing.a.prefetch=1
              mp.messaging.incoming.a.concurrency=many
              mp.messaging.incoming.a.temporary=true
              mp.messaging.incoming.b.exchange.name=x
              mp.messaging.incoming.b.exchange.type=fanout
              mp.messaging.incoming.b.routing-keys=k
              mp.messaging.outgoing.b.queue.name=q
              mp.messaging.incoming.c.exchange.name=x
              mp.messaging.incoming.c.exchange.type=topic
              mp.messaging.incoming.d.exchange.type=direct
              mp.messaging.incoming.d.match-headers.h=v
              quarkus.messaging.incoming."größe.v1".exchange.type=round
              mp.messaging.incoming.c.queue.name=${no.such.setting}
              mp.messaging.incoming.taks.prefetch=1
              mp.messaging.incomming.a.prefetch=1
              mp.messaging.incoming.local.prefetch=1
              mp.messaging.connector.warren.prefetc=1
              mp.messaging.incoming.faked.connector=smallrye-in-memory
              mp.messaging.outgoing.faked.connector=smallrye-in-memory
              """,
              jar -> jar.addAsServiceProvider(ConfigSource.class, Environment.class))
          .overrideRuntimeConfigKey(IN + "prefixed.connector", "smallrye-warren")
          .assertException(
              failure ->
                  assertThat(failure.getMessage().lines().filter(line -> line.startsWith("  - ")))
                      .satisfiesExactlyInAnyOrder(
                          line ->
                              assertThat(line)
                                  .contains(IN + "a.prefech is no attribute", "prefetch"),
                          line ->
                              assertThat(line)
                                  .contains(
                                      OUT
                                          + "a.prefetch is on the wrong side; set "
                                          + IN
                                          + "a.prefetch"),
                          line ->
                              assertThat(line)
                                  .contains(IN + "a.concurrency=many must be a whole number"),
                          line ->
                              assertThat(line).contains(IN + "a.temporary=true needs an exchange"),
                          line ->
                              assertThat(line)
                                  .contains(IN + "b.routing-keys=k means nothing on the fanout"),
                          line ->
                              assertThat(line).contains(OUT + "b.queue.name is on the wrong side"),
                          line ->
                              assertThat(line)
                                  .contains(
                                      "type=fanout contradicts " + IN + "c.exchange.type=topic"),
                          line ->
                              assertThat(line)
                                  .contains(
                                      IN + "prefixed.connector=smallrye-warren",
                                      "is called warren"),
                          line -> assertThat(line).contains(IN + "d.routing-keys is missing"),
                          line ->
                              assertThat(line).contains("incomming.a", "did you mean incoming?"),
                          line -> assertThat(line).contains(IN + "d.prefetch", "byte-order mark"),
                          line ->
                              assertThat(line)
                                  .contains("Both sides of the channel 'faked'", "TestClock"),
                          line -> assertThat(line).contains("#early would ack each message before"),
                          line ->
                              assertThat(line)
                                  .contains(IN + "d.match-headers.h=v means nothing on the direct"),
                          line ->
                              assertThat(line)
                                  .contains("\"größe.v1\".exchange.type=round must be topic"),
                          line ->
                              assertThat(line).contains(IN + "c.queue.name holds an expression"),
                          line -> assertThat(line).contains(IN + "taks.prefetch names no channel"),
                          line ->
                              assertThat(line)
                                  .contains(
                                      IN
                                          + "local.prefetch is set, but the channel 'local' stays in memory"),
                          line ->
                              assertThat(line).contains("connector.warren.prefetc is no attribute"),
                          line ->
                              assertThat(line).contains(IN + "my.jobs.routing.key is no attribute"),
                          line ->
                              assertThat(line)
                                  .contains("'Mail' and 'mail' differ only in letter case")));

  @Test
  void oneFailedStartNamesEachSetting() {
    fail("Start-up should have failed");
  }

  public static class Environment extends EnvConfigSource {
    private static final long serialVersionUID = 1L;

    public Environment() {
      super(Map.of("MP_MESSAGING_INCOMING_MY_JOBS_ROUTING_KEY", "k"), 300);
    }
  }

  @ApplicationScoped
  static class Handlers {
    @Inject
    @Channel("a")
    Emitter<String> a;

    @Inject
    @Channel("local")
    Emitter<String> local;

    @Inject
    @Channel("Mail")
    Emitter<String> mail;

    @Inject
    @Channel("faked")
    Emitter<String> faked;

    @Incoming("faked")
    void faked(String ignored) {}

    @Incoming("durable")
    @Outgoing("early")
    String durable(String payload) {
      return payload;
    }

    @Incoming("early")
    @Outgoing("late")
    Multi<String> early(Multi<String> payloads) {
      return payloads;
    }

    @Incoming("a")
    @Incoming("b")
    @Incoming("c")
    @Incoming("d")
    @Incoming("größe.v1")
    @Incoming("my-jobs")
    @Incoming("local")
    @Incoming("mail")
    @Incoming("prefixed")
    void all(String ignored) {}
  }
}
