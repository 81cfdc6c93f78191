package io.warrenmq.runtime.listener.amqp;

import io.warrenmq.MessageState;
import io.warrenmq.runtime.backend.Administration;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.embedded.EmbeddedBackend;
import io.warrenmq.runtime.embedded.ListenerApi;
import io.warrenmq.runtime.embedded.records.QueueOptions;
import io.warrenmq.runtime.listener.amqp.topology.DeclareArguments;
import io.warrenmq.runtime.listener.amqp.topology.ExclusiveQueues;
import io.warrenmq.runtime.listener.amqp.topology.QueueDeclareParser;
import io.warrenmq.runtime.listener.amqp.topology.ReservedNames;
import io.warrenmq.runtime.listener.amqp.wire.AmqpErrors;
import io.warrenmq.runtime.listener.amqp.wire.Fields;
import io.warrenmq.runtime.listener.amqp.wire.Method;
import io.warrenmq.runtime.listener.amqp.wire.ReplyCode;
import io.warrenmq.runtime.listener.amqp.wire.Table;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One channel's methods on queues. */
final class QueueMethods {
  private final AmqpChannel channel;
  private final ListenerApi api;
  private final Administration administration;
  private final ExclusiveQueues exclusiveQueues;
  private @Nullable String lastDeclared;

  QueueMethods(AmqpChannel channel, EmbeddedBackend broker, ExclusiveQueues exclusiveQueues) {
    this.channel = channel;
    this.exclusiveQueues = exclusiveQueues;
    api = broker.listenerApi();
    administration = broker.administration();
  }

  /** An empty name means the queue that the channel declared last. */
  String resolve(String name) {
    if (!name.isEmpty()) {
      return name;
    }
    if (lastDeclared == null) {
      throw ReplyCode.NOT_FOUND.error("no previously declared queue");
    }
    return lastDeclared;
  }

  /** Runs {@code then} if the queue exists and is not exclusive to another connection. */
  void use(String queue, Consumer<DeclareArguments> then) {
    channel.await(lookUp(queue), info -> then.accept(accessible(queue, info)));
  }

  /** As {@link #use}, but a missing queue is not an error. */
  void useIfPresent(String queue, Runnable then) {
    channel.await(
        AmqpErrors.unlessMissing(api.queue(queue)),
        found -> {
          found.ifPresent(info -> accessible(queue, info));
          then.run();
        });
  }

  private CompletableFuture<ListenerApi.QueueInfo> lookUp(String queue) {
    return AmqpErrors.existing(Destination.queue(queue), api.queue(queue));
  }

  private DeclareArguments accessible(String queue, ListenerApi.QueueInfo info) {
    DeclareArguments current = DeclareArguments.of(info);
    exclusiveQueues.checkAccess(queue, current);
    return current;
  }

  void declare(Fields in) {
    String given = in.skip(2).shortString();
    Fields.Bits flags = in.bits();
    boolean noWait = flags.get(4);
    Table arguments = in.table();
    if (given.equals(ReservedNames.REPLY_TO)) {
      declared(given, 0, 1, noWait);
    } else if (given.startsWith(ReservedNames.REPLY_TO + ".")) {
      // An RPC server declares the reply queue to learn whether its caller is still waiting.
      channel.await(lookUp(given), info -> declared(given, 0, 1, noWait));
    } else if (flags.get(0)) {
      declarePassively(resolve(given), noWait);
    } else {
      String queue = given.isEmpty() ? ReservedNames.unique("amq.gen-") : given;
      String owner = flags.get(2) ? exclusiveQueues.owner : null;
      QueueOptions options =
          QueueDeclareParser.read(queue, flags.get(1), flags.get(3), owner, arguments);
      if (ReservedNames.isReserved(given)) {
        channel.await(
            ReservedNames.requireExisting(Destination.queue(queue), api.queue(queue)),
            info -> declare(queue, options, noWait));
      } else {
        declare(queue, options, noWait);
      }
    }
  }

  void declareReplyQueue(Consumer<String> then) {
    String queue = ReservedNames.unique(ReservedNames.REPLY_TO + ".");
    var options = QueueDeclareParser.read(queue, false, true, exclusiveQueues.owner, Table.EMPTY);
    channel.await(api.declareQueue(queue, options), info -> then.accept(queue));
  }

  private void declarePassively(String queue, boolean noWait) {
    channel.await(
        AmqpErrors.existing(Destination.queue(queue), api.touchQueue(queue)),
        info -> {
          accessible(queue, info);
          declared(queue, info.stats().ready(), info.stats().consumers(), noWait);
        });
  }

  private void declare(String queue, QueueOptions options, boolean noWait) {
    DeclareArguments wanted = DeclareArguments.decode(options.declaration());
    channel.await(
        api.declareQueue(queue, options),
        info -> {
          DeclareArguments current = accessible(queue, info);
          if (wanted.isExclusive() != current.isExclusive()) {
            throw ExclusiveQueues.locked(queue);
          }
          wanted.requireSameAs(current, Destination.queue(queue));
          if (wanted.isExclusive()) {
            exclusiveQueues.add(queue);
          }
          Runnable answer =
              () -> declared(queue, info.stats().ready(), info.stats().consumers(), noWait);
          UnaryOperator<QueueOptions> change =
              old -> QueueDeclareParser.withTimeoutOf(options, old);
          QueueOptions stored = info.options();
          if (stored == null || change.apply(stored).equals(stored)) {
            answer.run();
          } else {
            channel.await(api.amendQueue(queue, change), amended -> answer.run());
          }
        });
  }

  private void declared(String queue, long ready, long consumers, boolean noWait) {
    lastDeclared = queue;
    if (!noWait) {
      channel
          .reply(Method.QUEUE_DECLARE_OK)
          .shortString(queue)
          .longInt(ready)
          .longInt(consumers)
          .end();
    }
  }

  void purge(Fields in) {
    String queue = resolve(in.skip(2).shortString());
    boolean noWait = in.bits().get(0);
    use(
        queue,
        current ->
            channel.await(
                administration.purge(Destination.queue(queue), MessageState.READY),
                count -> replyWithCount(Method.QUEUE_PURGE_OK, count, noWait)));
  }

  void delete(Fields in) {
    String queue = resolve(in.skip(2).shortString());
    Fields.Bits flags = in.bits();
    useIfPresent(
        queue,
        () ->
            channel.await(
                AmqpErrors.unlessMissing(api.deleteQueue(queue, flags.get(0), flags.get(1))),
                count -> replyWithCount(Method.QUEUE_DELETE_OK, count.orElse(0L), flags.get(2))));
  }

  private void replyWithCount(Method reply, long messages, boolean noWait) {
    if (!noWait) {
      channel.reply(reply).longInt(messages).end();
    }
  }
}
