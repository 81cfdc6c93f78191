package io.warrenmq.deployment.channels;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static io.warrenmq.deployment.channels.portable.Apps.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.quarkus.builder.Version;
import io.quarkus.maven.dependency.Dependency;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.scheduler.Scheduled;
import io.quarkus.test.QuarkusUnitTest;
import io.quarkus.test.common.http.TestHTTPResource;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.warrenmq.deployment.channels.portable.Seen;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.ext.Provider;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.util.List;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Emitter;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Emitters in beans that are made, or that run, before SmallRye wires the channels. */
class EarlyEmittersTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app("""
              quarkus.http.host=127.0.0.1
              quarkus.http.test-port=0
              quarkus.warren.in-memory-channels=local
              """)
          .setForcedDependencies(
              List.of(
                  Dependency.of("io.quarkus", "quarkus-rest", Version.getVersion()),
                  Dependency.of("io.quarkus", "quarkus-scheduler", Version.getVersion())));

  @Inject Seen seen;

  @TestHTTPResource("hello")
  URL hello;

  @Test
  void aScheduledMethodSendsInItsFirstRun() {
    assertThat(seen.await("ticks", 1)).containsExactly("first run");
    assertThat(seen.await("local", 1)).containsExactly("first run");
  }

  @Test
  void anEarlyObserverAwaitsItsSend() {
    assertThat(seen.await("starts", 1)).containsExactly("observer");
  }

  @Test
  void aRequestFilterSends() throws IOException {
    try (InputStream answer = hello.openStream()) {
      assertThat(answer).hasContent("hello");
    }
    assertThat(seen.await("audit", 1)).containsExactly("/hello");
  }

  @Test
  void aSendThatCouldOnlyHangIsRefusedWithItsCause() {
    assertThat(seen.now("refused"))
        .satisfiesExactly(
            inStaticInit ->
                assertThat((Throwable) inStaticInit)
                    .hasMessageContainingAll("'audit'", "before", "StartupEvent"),
            toMemory ->
                assertThat((Throwable) toMemory)
                    .hasMessageContainingAll("'local'", "before", "StartupEvent"));
  }

  @Provider
  public static class Audit implements ContainerRequestFilter {
    @Inject Seen seen;

    @Inject
    @Channel("audit")
    Emitter<String> audit;

    @PostConstruct
    void sendDuringStaticInit() {
      seen.add("refused", catchThrowable(() -> audit.send("too early")));
    }

    @Override
    public void filter(ContainerRequestContext request) {
      var unused = audit.send(request.getUriInfo().getPath());
    }
  }

  @Path("hello")
  public static class Hello {
    @GET
    public String hello() {
      return "hello";
    }
  }

  @ApplicationScoped
  static class Senders {
    @Inject Seen seen;

    @Inject
    @Channel("ticks")
    MutinyEmitter<String> ticks;

    @Inject
    @Channel("starts")
    MutinyEmitter<String> starts;

    @Inject
    @Channel("local")
    Emitter<String> local;

    @Scheduled(every = "1h")
    void tick() {
      ticks.sendAndAwait("first run");
      seen.add("stored", true);
      var unused = local.send("first run");
    }

    /** Runs after the scheduler has started, and holds up the wiring until its first run. */
    void start(@Observes @Priority(1) StartupEvent event) {
      starts.sendAndAwait("observer");
      seen.add("refused", catchThrowable(() -> local.send("too early")));
      eventually().until(() -> !seen.now("stored").isEmpty());
    }
  }

  @ApplicationScoped
  static class Handlers {
    @Inject Seen seen;

    @Incoming("ticks")
    void tick(String text) {
      seen.add("ticks", text);
    }

    @Incoming("starts")
    void start(String text) {
      seen.add("starts", text);
    }

    @Incoming("audit")
    void audit(String text) {
      seen.add("audit", text);
    }

    @Incoming("local")
    void local(String text) {
      seen.add("local", text);
    }
  }
}
