package io.warrenmq.runtime.listener.amqp;

import static io.warrenmq.runtime.support.Text.quote;

import com.rabbitmq.client.LongString;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.embedded.ListenerApi;
import io.warrenmq.runtime.embedded.records.ExchangeOptions;
import io.warrenmq.runtime.embedded.records.StoredBinding;
import io.warrenmq.runtime.listener.amqp.topology.Arguments;
import io.warrenmq.runtime.listener.amqp.topology.DeclaredTerms;
import io.warrenmq.runtime.listener.amqp.topology.ReservedNames;
import io.warrenmq.runtime.listener.amqp.wire.AmqpErrors;
import io.warrenmq.runtime.listener.amqp.wire.Fields;
import io.warrenmq.runtime.listener.amqp.wire.Method;
import io.warrenmq.runtime.listener.amqp.wire.ReplyCode;
import io.warrenmq.runtime.listener.amqp.wire.Table;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One channel's methods on exchanges and bindings. */
final class ExchangeMethods {

  private static final String PLUGIN_TYPE = "x-delayed-message";
  private static final String DELAYED_TYPE = "x-delayed-type";
  private static final Map<String, ExchangeType> TYPES =
      Stream.of(ExchangeType.values())
          .collect(Collectors.toMap(ExchangeMethods::nameOf, type -> type));

  private final AmqpChannel channel;

  ExchangeMethods(AmqpChannel channel) {
    this.channel = channel;
  }

  private static String nameOf(ExchangeType type) {
    return type.name().toLowerCase(Locale.ROOT);
  }

  /** What a client declares: how the exchange routes, and all the rest. */
  private record Wanted(ExchangeType type, ExchangeOptions options) {
    static Wanted read(String name, String type, Fields.Bits flags, Table table) {
      boolean durable = flags.get(1);
      boolean autoDelete = flags.get(2);
      Arguments arguments = new Arguments(Destination.exchange(name), table, durable, autoDelete);
      String alternate = arguments.name("alternate-exchange").orElse(null);
      Optional<String> delayedType = arguments.choice(DELAYED_TYPE, TYPES.keySet());
      arguments.put(
          DeclaredTerms.DELAYED, arguments.flag("x-delayed-exchange") || delayedType.isPresent());
      arguments.put(DeclaredTerms.INTERNAL, flags.get(3));
      ExchangeType routing =
          TYPES.get(
              type.equals(PLUGIN_TYPE)
                  ? delayedType.orElseThrow(() -> arguments.invalid(DELAYED_TYPE, "it is required"))
                  : type);
      if (routing == null) {
        throw ReplyCode.PRECONDITION_FAILED.error("unknown exchange type %s", quote(type));
      }
      return new Wanted(
          routing,
          new ExchangeOptions(durable, autoDelete, alternate, arguments.declaration().encode()));
    }
  }

  /** The broker takes calls in order, so no client can come before these. */
  static void declareStandard(ListenerApi api) {
    Map<String, String> standard = new HashMap<>(Map.of("amq.match", "headers"));
    TYPES.keySet().forEach(type -> standard.put("amq." + type, type));
    Fields.Bits durable = new Fields.Bits(0b10);
    standard.forEach(
        (name, type) -> {
          Wanted wanted = Wanted.read(name, type, durable, Table.EMPTY);
          var unused = api.declareExchange(name, wanted.type(), wanted.options());
        });
  }

  void declare(Fields in) {
    String name = notTheDefault(in.skip(2).shortString());
    String type = in.shortString();
    Fields.Bits flags = in.bits();
    Table arguments = in.table();
    Destination exchange = Destination.exchange(name);
    if (flags.get(0)) {
      channel.await(
          lookUp(name), info -> channel.replyUnless(flags.get(4), Method.EXCHANGE_DECLARE_OK));
      return;
    }
    Wanted wanted = Wanted.read(name, type, flags, arguments);
    channel.await(
        ReservedNames.isReserved(name)
            ? AmqpErrors.unlessMissing(channel.api.exchange(name))
            : channel
                .api
                .declareExchange(name, wanted.type(), wanted.options())
                .thenApply(Optional::of),
        found -> {
          ListenerApi.ExchangeInfo info = found.orElseThrow(() -> ReservedNames.reserved(exchange));
          DeclaredTerms.requireSame("type", nameOf(wanted.type()), nameOf(info.type()), exchange);
          DeclaredTerms.decode(wanted.options().declaration())
              .requireSameAs(DeclaredTerms.of(info), exchange);
          channel.replyUnless(flags.get(4), Method.EXCHANGE_DECLARE_OK);
        });
  }

  void delete(Fields in) {
    String name = notTheDefault(in.skip(2).shortString());
    Fields.Bits flags = in.bits();
    if (ReservedNames.isReserved(name)) {
      throw ReservedNames.reserved(Destination.exchange(name));
    }
    channel.await(
        AmqpErrors.unlessMissing(channel.api.deleteExchange(name, flags.get(0))),
        deleted -> channel.replyUnless(flags.get(1), Method.EXCHANGE_DELETE_OK));
  }

  /** The fields that all four methods on bindings begin with. */
  private record Ends(Destination target, String source, String key) {}

  private Ends queueEnds(Fields in) {
    String given = in.skip(2).shortString();
    String queue = channel.queues.resolve(given);
    String source = notTheDefault(in.shortString());
    String key = in.shortString();
    return new Ends(
        Destination.queue(queue), source, given.isEmpty() && key.isEmpty() ? queue : key);
  }

  private static Ends exchangeEnds(Fields in) {
    Destination target = Destination.exchange(notTheDefault(in.skip(2).shortString()));
    return new Ends(target, notTheDefault(in.shortString()), in.shortString());
  }

  void bindQueue(Fields in) {
    Ends ends = queueEnds(in);
    boolean noWait = in.bits().get(0);
    Table arguments = in.table();
    channel.queues.use(
        ends.target().name(), queue -> bind(ends, arguments, noWait, Method.QUEUE_BIND_OK));
  }

  void unbindQueue(Fields in) {
    Ends ends = queueEnds(in);
    Table arguments = in.table();
    channel.queues.useIfPresent(
        ends.target().name(), () -> unbind(ends, arguments, false, Method.QUEUE_UNBIND_OK));
  }

  void bindExchange(Fields in) {
    Ends ends = exchangeEnds(in);
    boolean noWait = in.bits().get(0);
    Table arguments = in.table();
    channel.await(
        lookUp(ends.target().name()),
        target -> {
          if (DeclaredTerms.of(target).isSet(DeclaredTerms.DELAYED)) {
            throw ReplyCode.PRECONDITION_FAILED.error(
                "%s delays only what is published to it, so it cannot be bound to another",
                ends.target());
          }
          bind(ends, arguments, noWait, Method.EXCHANGE_BIND_OK);
        });
  }

  void unbindExchange(Fields in) {
    Ends ends = exchangeEnds(in);
    boolean noWait = in.bits().get(0);
    unbind(ends, in.table(), noWait, Method.EXCHANGE_UNBIND_OK);
  }

  private void bind(Ends ends, Table arguments, boolean noWait, Method reply) {
    channel.await(
        lookUp(ends.source()),
        source ->
            channel.await(
                channel.api.bind(link(ends, source.type(), arguments)),
                bound -> channel.replyUnless(noWait, reply)));
  }

  private void unbind(Ends ends, Table arguments, boolean noWait, Method reply) {
    channel.await(
        AmqpErrors.unlessMissing(
            channel
                .api
                .exchange(ends.source())
                .thenCompose(source -> channel.api.unbind(link(ends, source.type(), arguments)))),
        unbound -> channel.replyUnless(noWait, reply));
  }

  private CompletableFuture<ListenerApi.ExchangeInfo> lookUp(String name) {
    return AmqpErrors.existing(Destination.exchange(name), channel.api.exchange(name));
  }

  private static StoredBinding link(Ends ends, ExchangeType type, Table arguments) {
    Map<String, Object> given = type == ExchangeType.HEADERS ? arguments.toMap() : Map.of();
    String match = String.valueOf(given.getOrDefault("x-match", "all"));
    if (!match.matches("(all|any)(-with-x)?")) {
      throw ReplyCode.PRECONDITION_FAILED.error(
          "x-match is %s; it must be all, any, all-with-x or any-with-x", quote(match));
    }
    Map<String, String> headers = new HashMap<>();
    given.forEach(
        (name, value) -> {
          if (!name.startsWith("x-") || (match.endsWith("-with-x") && !name.equals("x-match"))) {
            headers.put(name, textOf(name, value));
          }
        });
    Binding binding =
        new Binding(
            ends.source(), ends.target().name(), ends.key(), headers, match.startsWith("any"));
    return new StoredBinding(binding, ends.target().kind());
  }

  private static String textOf(String header, @Nullable Object value) {
    if (value == null) {
      return Binding.ANY_VALUE;
    }
    if (value instanceof LongString || value instanceof Number || value instanceof Boolean) {
      return value.toString();
    }
    throw ReplyCode.PRECONDITION_FAILED.error(
        "a binding can match the header %s only to a string, a number, a boolean or void",
        quote(header));
  }

  private static String notTheDefault(String exchange) {
    if (exchange.isEmpty()) {
      throw ReplyCode.ACCESS_REFUSED.error("operation not permitted on the default exchange");
    }
    return exchange;
  }
}
