package io.warrenmq.runtime.channel.attributes;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A channel attribute that Warren reads. The manual's table is made from {@link #ALL}, so the texts
 * are AsciiDoc.
 *
 * @param direction null for both
 */
public record AttributeDefinition(
    String name, @Nullable Direction direction, String absent, String meaning) {
  public static final List<AttributeDefinition> ALL =
      List.of(
          both("connector", "Warren, if it is the only one", "`warren` opts the channel in."),
          both("queue.name", "the other side's, or the channel's name", "The queue."),
          both("exchange.name", "", "Send to this exchange, or bind the queue to it."),
          both(
              "exchange.type",
              "`topic`; `fanout` under `@Broadcast`",
              "`topic`, `fanout`, `direct` or `headers`. Alone, it means the exchange with the"
                  + " channel's name."),
          both(
              "enabled",
              "`true`",
              "When `false`, sends fail or the consumer takes nothing. The queue and its bindings"
                  + " stay."),
          outgoing("default-routing-key", "empty", "Used when the metadata has none."),
          outgoing("merge", "", "Has no effect: a channel may always have several producers."),
          incoming(
              "routing-keys", "`#` on a topic", "Binding keys or patterns, separated by commas."),
          incoming("match-headers.<name>", "", "A header value that a headers exchange matches."),
          incoming("match", "`all`", "Whether `all` or `any` of the headers must match."),
          incoming(
              "temporary",
              "`false`",
              "A private queue on an exchange, which lives as long as this instance."),
          incoming("broadcast", "`false`", "A queue for each method, as under `@Broadcast`."),
          incoming(
              "prefetch",
              "`256`",
              "The most unacked messages that one consumer holds. `1` is fair dispatch."),
          incoming("concurrency", "`1`", "Copies of each method that consume at once."),
          incoming(
              "pausable",
              "`false`",
              "Offers an injectable `PausableChannel`, which pauses this instance until it"
                  + " restarts."),
          incoming("initially-paused", "`false`", "Whether a pausable channel starts paused."),
          incoming("pausable.initially-paused", "`false`", "The same."));

  private static AttributeDefinition both(String name, String absent, String meaning) {
    return new AttributeDefinition(name, null, absent, meaning);
  }

  private static AttributeDefinition incoming(String name, String absent, String meaning) {
    return new AttributeDefinition(name, Direction.INCOMING, absent, meaning);
  }

  private static AttributeDefinition outgoing(String name, String absent, String meaning) {
    return new AttributeDefinition(name, Direction.OUTGOING, absent, meaning);
  }
}
