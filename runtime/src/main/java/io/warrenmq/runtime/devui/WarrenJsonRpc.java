package io.warrenmq.runtime.devui;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.configuration.DurationConverter;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.warrenmq.InvalidValueException;
import io.warrenmq.MessageState;
import io.warrenmq.MessageView;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.TestClock;
import io.warrenmq.Warren;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Administration;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.ability.Abilities;
import io.warrenmq.runtime.backend.ability.Browsing;
import io.warrenmq.runtime.backend.ability.Inspection;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.channel.plan.ChannelGraph;
import io.warrenmq.runtime.channel.startup.StoredData;
import io.warrenmq.runtime.config.DurationSetting;
import io.warrenmq.runtime.framework.smallrye.ChannelLifecycle;
import io.warrenmq.runtime.support.Text;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.inject.Provider;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The Dev UI's JSON-RPC service. Quarkus exposes each public method, and runs it on a worker. A
 * {@code kind} is {@code QUEUE} or {@code EXCHANGE}, and a {@code state} a {@link MessageState}.
 */
public class WarrenJsonRpc {
  private static final int MAX_ROWS = 50;

  /** Bodies are read whole, and a page asks again each second. */
  private static final long MAX_BYTES_READ = 16 << 20;

  /** Carries a refusal as text, since Quarkus would log an exception with its stack trace. */
  public record Answer(@Nullable Object value, @Nullable String refusal) {}

  @Inject ChannelLifecycle channels;
  @Inject StoredData storedData;
  @Inject Provider<Backend> backend;
  @Inject Provider<Warren> warren;

  private volatile boolean stopping;

  /** Tells the pages when to poll. It ends at a reload, during which Quarkus cannot take calls. */
  public Multi<Long> ticks() {
    return Multi.createFrom()
        .ticks()
        .every(Duration.ofSeconds(1))
        .select()
        .first(tick -> !stopping);
  }

  void stop(@Observes @Priority(0) ShutdownEvent event) {
    stopping = true;
  }

  /** Opens no store for an application that has none. */
  public Answer overview() {
    return answer(
        () -> {
          ChannelGraph graph =
              channels.graph().orElse(new ChannelGraph(List.of(), List.of(), Map.of(), List.of()));
          if (graph.producers().isEmpty() && graph.consumers().isEmpty() && !storedData.exists()) {
            return Overview.unused();
          }
          return Overview.of(backend.get(), graph);
        });
  }

  /** The first messages in that state. */
  public Answer messages(String kind, String name, String state) {
    return answer(
        () -> {
          Browsing.Pages pages =
              abilities().browsing().browse(destination(kind, name), MessageState.valueOf(state));
          List<MessageRow> rows = new ArrayList<>();
          long bytes = 0;
          while (rows.size() < MAX_ROWS && bytes < MAX_BYTES_READ) {
            List<MessageView> page = pages.next().join();
            if (page.isEmpty()) {
              break;
            }
            page.stream().limit(MAX_ROWS - rows.size()).map(MessageRow::of).forEach(rows::add);
            bytes += page.stream().mapToLong(view -> view.body().length).sum();
          }
          return rows;
        });
  }

  /** Sends the payload as it was typed. An empty delay, key or routing key means none. */
  public Answer send(
      String kind,
      String name,
      String payload,
      String contentType,
      String delay,
      String key,
      String routingKey) {
    return answer(
        () -> {
          var metadata = OutgoingMetadata.builder().withContentType(contentType);
          if (!delay.isBlank()) {
            metadata.withDelay(duration(delay));
          }
          if (!key.isEmpty()) {
            metadata.withKey(key);
          }
          if (!routingKey.isEmpty()) {
            metadata.withRoutingKey(routingKey);
          }
          byte[] body = payload.getBytes(UTF_8);
          Uni<String> sent =
              destination(kind, name).isQueue()
                  ? warren.get().queue(name).send(body, metadata.build())
                  : warren.get().exchange(name).send(body, metadata.build());
          return sent.await().indefinitely();
        });
  }

  public Answer runNow(String kind, String name, String id) {
    return answer(() -> inspection().runNow(destination(kind, name), id).join());
  }

  public Answer remove(String kind, String name, String state, String id) {
    return answer(
        () -> inspection().remove(destination(kind, name), MessageState.valueOf(state), id).join());
  }

  public Answer redrive(String kind, String name, String id) {
    return answer(() -> administration().redrive(destination(kind, name), id).join());
  }

  public Answer redriveAll(String kind, String name) {
    return answer(() -> administration().redrive(destination(kind, name), Long.MAX_VALUE).join());
  }

  public Answer purge(String kind, String name, String state) {
    return answer(
        () -> administration().purge(destination(kind, name), MessageState.valueOf(state)).join());
  }

  public Answer setPaused(String kind, String name, boolean paused) {
    return answer(
        () -> abilities().pausing(paused).setPaused(destination(kind, name), paused).join());
  }

  public Answer advanceClock(String by) {
    return answer(
        () -> {
          abilities().require(TestClock.class, "Moving the clock").advance(duration(by));
          return null;
        });
  }

  private Administration administration() {
    return backend.get().administration();
  }

  private Abilities abilities() {
    return backend.get().abilities();
  }

  private Inspection inspection() {
    return abilities().require(Inspection.class, "Changing a single message");
  }

  private static Destination destination(String kind, String name) {
    return new Destination(Destination.Kind.valueOf(kind), name);
  }

  private static Duration duration(String text) {
    try {
      // Quarkus parses a blank text as null, so substitute one that it refuses.
      return DurationConverter.parseDuration(text.isBlank() ? "?" : text.strip());
    } catch (IllegalArgumentException e) {
      throw new InvalidValueException(
          Text.quote(text) + " is no duration. " + DurationSetting.EXAMPLES);
    }
  }

  private static Answer answer(Supplier<@Nullable Object> call) {
    try {
      return new Answer(call.get(), null);
    } catch (WarrenException | CompletionException e) {
      Throwable cause = e instanceof CompletionException ? e.getCause() : e;
      if (cause instanceof WarrenException refusal) {
        return new Answer(null, refusal.getMessage());
      }
      throw e;
    }
  }
}
