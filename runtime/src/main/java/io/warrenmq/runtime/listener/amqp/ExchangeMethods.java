package io.warrenmq.runtime.listener.amqp;

import static io.warrenmq.runtime.support.Text.quote;

import com.rabbitmq.client.LongString;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.embedded.ListenerApi;
import io.warrenmq.runtime.embedded.records.ExchangeOptions;
import io.warrenmq.runtime.embedded.records.StoredBinding;
import io.warrenmq.runtime.listener.amqp.topology.ArgumentReader;
import io.warrenmq.runtime.listener.amqp.topology.DeclareArguments;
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
  private final ListenerApi api;
  private final QueueMethods queues;

  ExchangeMethods(AmqpChannel channel, ListenerApi api, QueueMethods queues) {
    this.channel = channel;
    this.api = api;
    this.queues = queues;
  }

  private static String nameOf(ExchangeType type) {
    return type.name().toLowerCase(Locale.ROOT);
  }

  /** A parsed {@code exchange.declare}. */
  private record Declaration(ExchangeType type, ExchangeOptions options) {
    static Declaration read(String name, String type, Fields.Bits flags, Table table) {
      boolean durable = flags.get(1);
      boolean autoDelete = flags.get(2);
      ArgumentReader arguments =
          new ArgumentReader(Destination.exchange(name), table, durable, autoDelete);
      String alternate = arguments.name("alternate-exchange").orElse(null);
      Optional<String> delayedType = arguments.choice(DELAYED_TYPE, TYPES.keySet());
      arguments.put(
          DeclareArguments.DELAYED,
          arguments.flag("x-delayed-exchange") || delayedType.isPresent());
      arguments.put(DeclareArguments.INTERNAL, flags.get(3));
      ExchangeType routing =
          TYPES.get(
              type.equals(PLUGIN_TYPE)
                  ? delayedType.orElseThrow(() -> arguments.invalid(DELAYED_TYPE, "it is required"))
                  : type);
      if (routing == null) {
        throw ReplyCode.PRECONDITION_FAILED.error("unknown exchange type %s", quote(type));
      }
      return new Declaration(
          routing,
          new ExchangeOptions(durable, autoDelete, alternate, arguments.declaration().encode()));
    }
  }

  /** Declares {@code amq.*}. The broker runs calls in order, so no client's call comes first. */
  static void declareStandard(ListenerApi api) {
    Map<String, String> standard = new HashMap<>(Map.of("amq.match", "headers"));
    TYPES.keySet().forEach(type -> standard.put("amq." + type, type));
    Fields.Bits durable = new Fields.Bits(0b10);
    standard.forEach(
        (name, type) -> {
          Declaration declared = Declaration.read(name, type, durable, Table.EMPTY);
          var unused = api.declareExchange(name, declared.type(), declared.options());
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
    Declaration declared = Declaration.read(name, type, flags, arguments);
    channel.await(
        ReservedNames.isReserved(name)
            ? ReservedNames.requireExisting(exchange, api.exchange(name))
            : api.declareExchange(name, declared.type(), declared.options()),
        info -> {
          DeclareArguments.requireSame(
              "type", nameOf(declared.type()), nameOf(info.type()), exchange);
          DeclareArguments.decode(declared.options().declaration())
              .requireSameAs(DeclareArguments.of(info), exchange);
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
        AmqpErrors.unlessMissing(api.deleteExchange(name, flags.get(0))),
        deleted -> channel.replyUnless(flags.get(1), Method.EXCHANGE_DELETE_OK));
  }

  /** The fields that all four methods on bindings begin with. */
  private record BindingFields(Destination target, String source, String key) {}

  private BindingFields readQueueBinding(Fields in) {
    String given = in.skip(2).shortString();
    String queue = queues.resolve(given);
    String source = notTheDefault(in.shortString());
    String key = in.shortString();
    return new BindingFields(
        Destination.queue(queue), source, given.isEmpty() && key.isEmpty() ? queue : key);
  }

  private static BindingFields readExchangeBinding(Fields in) {
    Destination target = Destination.exchange(notTheDefault(in.skip(2).shortString()));
    return new BindingFields(target, notTheDefault(in.shortString()), in.shortString());
  }

  void bindQueue(Fields in) {
    BindingFields fields = readQueueBinding(in);
    boolean noWait = in.bits().get(0);
    Table arguments = in.table();
    queues.use(
        fields.target().name(), queue -> bind(fields, arguments, noWait, Method.QUEUE_BIND_OK));
  }

  void unbindQueue(Fields in) {
    BindingFields fields = readQueueBinding(in);
    Table arguments = in.table();
    queues.useIfPresent(
        fields.target().name(), () -> unbind(fields, arguments, false, Method.QUEUE_UNBIND_OK));
  }

  void bindExchange(Fields in) {
    BindingFields fields = readExchangeBinding(in);
    boolean noWait = in.bits().get(0);
    Table arguments = in.table();
    channel.await(
        lookUp(fields.target().name()),
        target -> {
          if (DeclareArguments.of(target).isSet(DeclareArguments.DELAYED)) {
            throw ReplyCode.PRECONDITION_FAILED.error(
                "%s delays only what is published to it, so it cannot be bound to another",
                fields.target());
          }
          bind(fields, arguments, noWait, Method.EXCHANGE_BIND_OK);
        });
  }

  void unbindExchange(Fields in) {
    BindingFields fields = readExchangeBinding(in);
    boolean noWait = in.bits().get(0);
    unbind(fields, in.table(), noWait, Method.EXCHANGE_UNBIND_OK);
  }

  private void bind(BindingFields fields, Table arguments, boolean noWait, Method reply) {
    channel.await(
        lookUp(fields.source()),
        source ->
            channel.await(
                api.bind(toBinding(fields, source.type(), arguments)),
                bound -> channel.replyUnless(noWait, reply)));
  }

  private void unbind(BindingFields fields, Table arguments, boolean noWait, Method reply) {
    channel.await(
        AmqpErrors.unlessMissing(
            api.exchange(fields.source())
                .thenCompose(source -> api.unbind(toBinding(fields, source.type(), arguments)))),
        unbound -> channel.replyUnless(noWait, reply));
  }

  private CompletableFuture<ListenerApi.ExchangeInfo> lookUp(String name) {
    return AmqpErrors.existing(Destination.exchange(name), api.exchange(name));
  }

  private static StoredBinding toBinding(BindingFields fields, ExchangeType type, Table arguments) {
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
            fields.source(),
            fields.target().name(),
            fields.key(),
            headers,
            match.startsWith("any"));
    return new StoredBinding(binding, fields.target().kind());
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
