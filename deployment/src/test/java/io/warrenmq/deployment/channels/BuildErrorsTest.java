package io.warrenmq.deployment.channels;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Multi;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Outgoing;
import org.eclipse.microprofile.reactive.streams.operators.ProcessorBuilder;
import org.eclipse.microprofile.reactive.streams.operators.ReactiveStreams;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@SuppressWarnings("UnusedVariable") // Only the signatures matter.
class BuildErrorsTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app("""
              quarkus.warren.in-memory-channels=local, both, typo
              mp.messaging.incoming.both.connector=warren
              """)
          .assertException(
              failure ->
                  assertThat(failure.getMessage().lines().skip(1))
                      .satisfiesExactlyInAnyOrder(
                          line ->
                              assertThat(line).contains("Mistakes#stream would ack", "Message<T>"),
                          line ->
                              assertThat(line)
                                  .contains("Mistakes#expand would ack", "POST_PROCESSING"),
                          line -> assertThat(line).contains("Mistakes#processor would ack"),
                          line ->
                              assertThat(line)
                                  .contains(
                                      "Mistakes#orders",
                                      "$KotlinOrder.isPaid",
                                      "jackson-module-kotlin"),
                          line ->
                              assertThat(line).contains("Mistakes#orders", "$KotlinOrder.isGift"),
                          line -> assertThat(line).contains("Mistakes#orders", "$KotlinOrder.eTag"),
                          line ->
                              assertThat(line)
                                  .contains("Mistakes#payloads reads the durable channel 'e'"),
                          line ->
                              assertThat(line)
                                  .contains(
                                      "Mistakes#shape takes the abstract type",
                                      "$Shape",
                                      "@JsonTypeInfo"),
                          line ->
                              assertThat(line).contains("Mistakes#shapes takes the abstract type"),
                          line ->
                              assertThat(line)
                                  .contains("'both' has connector=warren and is also in"),
                          line -> assertThat(line).contains("in-memory-channels lists 'typo'")));

  @Test
  void oneFailedBuildNamesEachMethodAndItsFix() {
    fail("The build should have failed");
  }

  interface Shape {}

  record Basket(List<KotlinOrder> orders, boolean isOpen) {}

  /**
   * What Kotlin compiles this to: {@code data class KotlinOrder(val isPaid: Boolean = false, val
   * isGift: String = "", val eTag: String = "", var isSent: Boolean = false) { val isFree = !isPaid
   * }}.
   */
  @SuppressWarnings("UnusedMethod")
  static final class KotlinOrder {
    private final boolean isPaid;
    private final String isGift;
    private final String eTag;
    private boolean isSent;
    private final boolean isFree;

    public KotlinOrder(boolean isPaid, String isGift, String eTag, boolean isSent) {
      this.isPaid = isPaid;
      this.isGift = isGift;
      this.eTag = eTag;
      this.isSent = isSent;
      this.isFree = !isPaid;
    }

    public KotlinOrder() {
      this(false, "", "", false);
    }

    public boolean isPaid() {
      return isPaid;
    }

    public String isGift() {
      return isGift;
    }

    public String getETag() {
      return eTag;
    }

    public boolean isSent() {
      return isSent;
    }

    public void setSent(boolean sent) {
      isSent = sent;
    }

    public boolean isFree() {
      return isFree;
    }
  }

  @ApplicationScoped
  static class Mistakes {
    @Inject
    @Channel("e")
    Multi<String> payloads;

    @Incoming("a")
    @Outgoing("local")
    Multi<String> stream(Multi<String> in) {
      return in;
    }

    @Incoming("b")
    @Outgoing("out")
    Multi<String> expand(String in) {
      return Multi.createFrom().item(in);
    }

    @Incoming("c")
    @Outgoing("out")
    ProcessorBuilder<String, String> processor() {
      return ReactiveStreams.builder();
    }

    @Incoming("f")
    void orders(Basket basket) {}

    @Incoming("d")
    void shape(Shape shape) {}

    @Incoming("both")
    void shapes(Map<String, List<Shape>> shapes) {}

    @Incoming("local")
    @Outgoing("out")
    Multi<String> fineInMemory(Multi<Shape> in) {
      return in.map(String::valueOf);
    }
  }
}
