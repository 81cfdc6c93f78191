package io.warrenmq.runtime.devui;

import io.warrenmq.QueueStats;
import io.warrenmq.TestClock;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.ability.Inspection;
import io.warrenmq.runtime.backend.metrics.Totals;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.channel.plan.ChannelGraph;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Everything that the Dev UI shows except messages. Its cost does not grow with the backlog.
 *
 * @param embedded whether messages can be browsed, queues paused and the clock moved
 * @param now Warren's clock, in milliseconds
 */
public record Overview(
    boolean embedded,
    long now,
    List<Place> places,
    List<Arrow> bindings,
    List<ChannelGraph.End> producers,
    List<ChannelGraph.End> consumers) {

  /**
   * A queue or an exchange. A count that the back end cannot give is negative.
   *
   * @param type an exchange's; empty for a queue
   */
  public record Place(
      Destination destination,
      String type,
      long ready,
      long delayed,
      long inFlight,
      long dead,
      int consumers,
      boolean paused,
      @Nullable Map<String, Long> totals) {

    static Place queue(QueueStats stats, Totals totals) {
      Map<String, Long> counters =
          Map.of(
              "sent", totals.sent(),
              "acked", totals.acked(),
              "retried", totals.retried(),
              "deadLettered", totals.deadLettered());
      return of(Destination.queue(stats.name()), "", stats, counters);
    }

    static Place exchange(ExchangeType type, QueueStats stats) {
      String label = type.name().toLowerCase(Locale.ROOT);
      return of(Destination.exchange(stats.name()), label, stats, null);
    }

    private static Place of(
        Destination destination,
        String type,
        QueueStats stats,
        @Nullable Map<String, Long> totals) {
      return new Place(
          destination,
          type,
          stats.ready(),
          stats.delayed(),
          stats.inFlight(),
          stats.dead(),
          stats.consumers(),
          stats.paused(),
          totals);
    }
  }

  /** A binding, labelled with what it matches. */
  public record Arrow(Destination from, Destination to, String label) {
    static Arrow of(Inspection.Edge edge) {
      Binding binding = edge.binding();
      String headers =
          new TreeMap<>(binding.headers())
              .entrySet().stream()
                  .map(Object::toString)
                  .collect(Collectors.joining(binding.matchAny() ? " or " : " and "));
      return new Arrow(
          Destination.exchange(binding.exchange()),
          edge.target(),
          headers.isEmpty() ? binding.key() : headers);
    }
  }

  public Overview {
    places = places.stream().sorted(Comparator.comparing(it -> it.destination().name())).toList();
  }

  static Overview unused() {
    return new Overview(
        false, System.currentTimeMillis(), List.of(), List.of(), List.of(), List.of());
  }

  static Overview of(Backend backend, ChannelGraph graph) {
    Optional<Inspection> inspection = backend.abilities().find(Inspection.class);
    Inspection.Layout layout =
        inspection.map(it -> it.layout().join()).orElseGet(() -> declared(backend, graph));
    List<Place> places = new ArrayList<>();
    layout.queues().forEach(it -> places.add(Place.queue(it.stats(), it.totals())));
    layout.exchanges().forEach(it -> places.add(Place.exchange(it.type(), it.stats())));
    Instant now =
        backend.abilities().find(TestClock.class).map(TestClock::now).orElse(Instant.now());
    return new Overview(
        inspection.isPresent(),
        now.toEpochMilli(),
        places,
        layout.bindings().stream().map(Arrow::of).toList(),
        graph.producers(),
        graph.consumers());
  }

  /** For a back end that cannot list exchanges or bindings: those of the application. */
  private static Inspection.Layout declared(Backend backend, ChannelGraph graph) {
    List<Inspection.ExchangeView> exchanges = new ArrayList<>();
    graph
        .exchanges()
        .forEach(
            (name, type) ->
                exchanges.add(
                    new Inspection.ExchangeView(
                        type, backend.administration().stats(Destination.exchange(name)).join())));
    return new Inspection.Layout(
        backend.monitor().read().join().queues(),
        exchanges,
        graph.bindings().stream()
            .map(binding -> new Inspection.Edge(binding, Destination.queue(binding.queue())))
            .toList());
  }
}
