package io.warrenmq.runtime.rabbitmq;

import com.rabbitmq.client.Connection;
import io.warrenmq.WarrenException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs every {@link Feed} on the consuming connection. */
final class Consumers implements Link.Work {
  private final WireFormat format;
  private final Link link;
  private final Set<Feed> feeds = new CopyOnWriteArraySet<>();

  Consumers(RabbitSettings settings, WireFormat format) {
    this.format = format;
    this.link = new Link("consuming", settings, this);
  }

  Link link() {
    return link;
  }

  void add(Feed feed) {
    feeds.add(feed);
    link.wake();
  }

  /** As {@link #add}, and tells how the first try to declare what the feed needs has gone. */
  CompletableFuture<Void> open(Feed feed) {
    feeds.add(feed);
    return link.call(
            connection -> {
              feed.turn(connection, () -> newTap(connection));
              return Optional.ofNullable(feed.problem());
            })
        .thenAccept(
            problem -> {
              if (problem.isPresent()) {
                throw new WarrenException("Warren " + problem.get());
              }
            });
  }

  /** Also deletes the feed's exclusive queue, which only this connection may do. */
  CompletableFuture<Void> remove(Feed feed, String exclusiveQueue) {
    feeds.remove(feed);
    return link.call(
            connection -> {
              feed.closeTap();
              return Catalog.onChannel(connection, channel -> channel.queueDelete(exclusiveQueue));
            })
        .thenRun(() -> {});
  }

  @Nullable String problem() {
    return Stream.concat(Stream.of(link.problem()), feeds.stream().map(Feed::problem))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  @Override
  public void turn(Connection connection) {
    for (Feed feed : feeds) {
      feed.turn(connection, () -> newTap(connection));
    }
  }

  private Tap newTap(Connection connection) {
    try {
      return new Tap(Catalog.newChannel(connection), link, format);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void finish(Connection connection) throws IOException {
    feeds.forEach(Feed::closeTap);
    for (Feed feed : feeds) {
      feed.finish(connection);
    }
  }
}
