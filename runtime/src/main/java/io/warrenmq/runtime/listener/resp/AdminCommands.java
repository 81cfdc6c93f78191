package io.warrenmq.runtime.listener.resp;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.warrenmq.KeyOutcome;
import io.warrenmq.MessageState;
import io.warrenmq.MessageView;
import io.warrenmq.QueueStats;
import io.warrenmq.runtime.backend.ability.Browsing;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.embedded.EmbeddedBackend;
import io.warrenmq.runtime.embedded.ListenerApi;
import io.warrenmq.runtime.embedded.ListenerApi.QueueInfo;
import io.warrenmq.runtime.embedded.admin.BrokerAdministration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;

/** The commands that inspect and manage queues. */
final class AdminCommands {
  private static final int DEFAULT_PEEK = 10;
  private static final int MAX_PEEK = 1000;
  private static final int MAX_PEEK_BYTES = 4 << 20;

  private final LongAdder operations;
  private final LongAdder connections;
  private final ListenerApi api;
  private final BrokerAdministration administration;

  AdminCommands(EmbeddedBackend broker, LongAdder operations, LongAdder connections) {
    this.operations = operations;
    this.connections = connections;
    api = broker.listenerApi();
    administration = broker.administration();
  }

  CompletableFuture<Reply> run(RespCommand command, Request request) {
    return switch (command) {
      case QLEN -> ofQueue(onlyQueue(request), AdminCommands::length, Reply.integer(0));
      case QINFO -> ofQueue(onlyQueue(request), AdminCommands::counts, texts(0, 0, 0, 0));
      case QUEUES -> names(request);
      case INFO -> api.queues().thenApply(this::info);
      case QDEL -> ok(api.deleteQueue(onlyQueue(request), false, false));
      case PAUSE -> ok(administration.setPaused(Destination.queue(onlyQueue(request)), true));
      case RESUME -> ok(administration.setPaused(Destination.queue(onlyQueue(request)), false));
      case CANCEL -> cancel(queue(request), request);
      case PURGE -> purge(queue(request), request);
      case REDRIVE ->
          administration
              .redrive(queue(request), request.countOr(Long.MAX_VALUE))
              .thenApply(Reply::integer);
      case PEEK -> peek(queue(request), state(request), request.countOr(DEFAULT_PEEK));
      default -> throw request.unknown("command");
    };
  }

  private static Destination queue(Request request) {
    return Destination.queue(request.queue());
  }

  private static String onlyQueue(Request request) {
    String queue = request.queue();
    request.end();
    return queue;
  }

  private static MessageState state(Request request) {
    return switch (request.keyword()) {
      case "READY" -> MessageState.READY;
      case "DELAYED" -> MessageState.DELAYED;
      case "IN_FLIGHT", "IN-FLIGHT", "INFLIGHT" -> MessageState.IN_FLIGHT;
      case "DEAD" -> MessageState.DEAD;
      default -> throw new Refusal("the state must be READY, DELAYED, IN_FLIGHT or DEAD");
    };
  }

  private static CompletableFuture<Reply> ok(CompletableFuture<?> call) {
    return call.thenApply(done -> Reply.OK);
  }

  private CompletableFuture<Reply> ofQueue(
      String queue, Function<QueueInfo, Reply> reply, Reply ifUnknown) {
    return ReplyQueue.ifNoQueue(api.queue(queue).thenApply(reply), ifUnknown);
  }

  private static Reply length(QueueInfo queue) {
    return Reply.integer(waiting(queue.stats()) + queue.stats().inFlight());
  }

  private static Reply counts(QueueInfo queue) {
    QueueStats stats = queue.stats();
    return texts(waiting(stats), stats.inFlight(), queue.totals().sent(), queue.totals().acked());
  }

  private static long waiting(QueueStats stats) {
    return stats.ready() + stats.delayed();
  }

  private static Reply texts(long... numbers) {
    return Reply.array(LongStream.of(numbers).mapToObj(Reply::text).toList());
  }

  private CompletableFuture<Reply> names(Request request) {
    request.end();
    return administration
        .queues()
        .thenApply(all -> Reply.array(all.stream().map(it -> Reply.text(it.name())).toList()));
  }

  private Reply info(List<QueueInfo> queues) {
    List<String> lines =
        List.of(
            "# nyx-queue",
            "version:" + RespHandshake.DIALECT_VERSION,
            "ops_total:" + operations.sum(),
            "connections:" + connections.sum(),
            "total_enqueued:" + sum(queues, it -> it.totals().sent()),
            "total_acked:" + sum(queues, it -> it.totals().acked()),
            "total_redelivered:" + sum(queues, it -> it.totals().retried()),
            "ack_timeout:" + SendCommands.NEW_QUEUE.handling().lease().toSeconds(),
            "",
            "# warren",
            "queues:" + queues.size(),
            "ready:" + sum(queues, it -> it.stats().ready()),
            "delayed:" + sum(queues, it -> it.stats().delayed()),
            "in_flight:" + sum(queues, it -> it.stats().inFlight()),
            "dead:" + sum(queues, it -> it.stats().dead()),
            "");
    return Reply.text(String.join("\r\n", lines));
  }

  private static long sum(List<QueueInfo> queues, ToLongFunction<QueueInfo> count) {
    return queues.stream().mapToLong(count).sum();
  }

  private CompletableFuture<Reply> cancel(Destination queue, Request request) {
    String key = request.name("key");
    request.end();
    return administration
        .cancel(queue, key)
        .thenApply(outcome -> Reply.integer(outcome == KeyOutcome.DONE ? 1 : 0));
  }

  private CompletableFuture<Reply> purge(Destination queue, Request request) {
    MessageState state = state(request);
    request.end();
    return administration.purge(queue, state).thenApply(Reply::integer);
  }

  private CompletableFuture<Reply> peek(Destination queue, MessageState state, long count) {
    return new Peek(administration.browse(queue, state), Math.min(count, MAX_PEEK)).more();
  }

  /** Reads pages until it has enough messages or bytes. */
  private static final class Peek {
    private final Browsing.Pages pages;
    private final long most;
    private final List<Reply> found = new ArrayList<>();
    private long bytes;

    Peek(Browsing.Pages pages, long most) {
      this.pages = pages;
      this.most = most;
    }

    CompletableFuture<Reply> more() {
      return pages
          .next()
          .thenCompose(page -> wantsMoreAfter(page) ? more() : completedFuture(Reply.array(found)));
    }

    private boolean wantsMoreAfter(List<MessageView> page) {
      for (MessageView message : page) {
        found.add(Reply.message(message.id(), message.body()));
        bytes += message.body().length;
        if (found.size() >= most || bytes >= MAX_PEEK_BYTES) {
          return false;
        }
      }
      return !page.isEmpty();
    }
  }
}
