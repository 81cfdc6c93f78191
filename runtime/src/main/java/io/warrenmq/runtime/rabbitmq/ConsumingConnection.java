package io.warrenmq.runtime.rabbitmq;

import com.rabbitmq.client.Connection;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.support.FatalError;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs every {@link ReconnectingConsumer} on the consuming connection. */
final class ConsumingConnection implements ReconnectingConnection.Work {
  private final ConsumerChannels taps;
  private final FatalError fatal;
  private final ReconnectingConnection link;
  private final Set<ReconnectingConsumer> feeds = new CopyOnWriteArraySet<>();

  ConsumingConnection(RabbitSettings settings, ConsumerChannels taps, FatalError fatal) {
    this.taps = taps;
    this.fatal = fatal;
    this.link = new ReconnectingConnection("consuming", settings, fatal, this);
  }

  ReconnectingConnection link() {
    return link;
  }

  void add(ReconnectingConsumer feed) {
    feeds.add(feed);
    link.wake();
  }

  /** As {@link #add}, and tells how the first try to declare what the feed needs has gone. */
  CompletableFuture<Void> open(ReconnectingConsumer feed) {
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
  CompletableFuture<Void> remove(ReconnectingConsumer feed, String exclusiveQueue) {
    feeds.remove(feed);
    return link.call(
            connection -> {
              feed.closeTap();
              return TopologyDeclarer.onChannel(
                  connection, channel -> channel.queueDelete(exclusiveQueue));
            })
        .thenRun(() -> {});
  }

  @Nullable String problem() {
    return Stream.concat(
            Stream.of(link.problem()), feeds.stream().map(ReconnectingConsumer::problem))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  @Override
  public void turn(Connection connection) {
    for (ReconnectingConsumer feed : feeds) {
      if (fatal.isRecorded() && !feed.outlivesFatalError()) {
        feed.closeTap(); // Other instances get what it has fetched.
      } else {
        feed.turn(connection, () -> newTap(connection));
      }
    }
  }

  private ConsumerChannel newTap(Connection connection) {
    try {
      return taps.open(link, connection);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Frees the heap and the spool files, which would else be held until the next connection. */
  @Override
  public void disconnected() {
    feeds.forEach(ReconnectingConsumer::discardTap);
  }

  @Override
  public void finish(Connection connection) throws IOException {
    feeds.forEach(ReconnectingConsumer::closeTap);
    for (ReconnectingConsumer feed : feeds) {
      feed.finish(connection);
    }
  }
}
