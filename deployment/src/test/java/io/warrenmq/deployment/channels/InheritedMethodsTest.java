package io.warrenmq.deployment.channels;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Multi;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Alternative;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Outgoing;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@SuppressWarnings("UnusedVariable") // Only the signatures matter.
class InheritedMethodsTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app("")
          .assertException(
              failure ->
                  assertThat(failure.getMessage().lines().skip(1))
                      .satisfiesExactlyInAnyOrder(
                          line ->
                              assertThat(line)
                                  .contains("$Base#handle", "$Heir", "'a'", "Override the method"),
                          line -> assertThat(line).contains("$Base#produce", "$Heir", "'b'"),
                          line -> assertThat(line).contains("$Reads#read", "$Heir", "'c'", "'d'"),
                          line -> assertThat(line).contains("$Generic#take", "$Unannotated"),
                          line -> assertThat(line).contains("$Template#run", "$Step"),
                          line -> assertThat(line).contains("$Scoped#work", "$Overrider")));

  @Test
  void aChannelMethodThatWouldNeverBeCalledOnItsBeanFailsTheBuild() {
    fail("The build should have failed");
  }

  abstract static class Base {
    @Incoming("a")
    void handle(String payload) {}

    @Outgoing("b")
    Multi<String> produce() {
      return Multi.createFrom().empty();
    }
  }

  abstract static class Middle extends Base implements Reads {}

  interface Reads {
    @Incoming("c")
    @Incoming("d")
    default void read(String payload) {}
  }

  @ApplicationScoped
  static class Heir extends Middle {}

  interface Generic<T> {
    @Incoming("e")
    void take(T payload);
  }

  @ApplicationScoped
  static class Unannotated implements Generic<String> {
    @Override
    public void take(String payload) {}
  }

  @ApplicationScoped
  static class Annotated implements Generic<String> {
    @Override
    @Incoming("e")
    public void take(String payload) {}
  }

  /** Quarkus makes a bean of it, whose empty step would take every message. */
  static class Template {
    @Incoming("f")
    void run(String payload) {
      step();
    }

    void step() {}
  }

  @ApplicationScoped
  static class Step extends Template {
    @Override
    void step() {}
  }

  @ApplicationScoped
  static class Scoped {
    @Incoming("g")
    void work(String payload) {}
  }

  @ApplicationScoped
  static class Overrider extends Scoped {
    @Override
    void work(String payload) {}
  }

  @ApplicationScoped
  static class Borrower extends Scoped {}

  @Alternative
  @Priority(1)
  @ApplicationScoped
  static class Mock extends Scoped {
    @Override
    void work(String payload) {}
  }
}
