package io.warrenmq.runtime.framework.smallrye;

import io.quarkus.smallrye.reactivemessaging.runtime.QuarkusMediatorConfiguration;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.BackPressureFailure;
import io.smallrye.reactive.messaging.ChannelRegistry;
import io.smallrye.reactive.messaging.GenericPayload;
import io.smallrye.reactive.messaging.Shape;
import io.smallrye.reactive.messaging.annotations.Merge;
import io.smallrye.reactive.messaging.providers.extension.ChannelConfiguration;
import io.smallrye.reactive.messaging.providers.helpers.MultiUtils;
import io.smallrye.reactive.messaging.providers.impl.ConcurrencyConnectorConfig;
import io.warrenmq.runtime.channel.ChannelRuntime;
import io.warrenmq.runtime.channel.consume.ConsumerSpec;
import io.warrenmq.runtime.channel.consume.QueuePublisher;
import io.warrenmq.runtime.channel.consume.RestartableInput;
import io.warrenmq.runtime.channel.invoke.OutputSplitter;
import io.warrenmq.runtime.channel.plan.ChannelPlan;
import io.warrenmq.runtime.channel.plan.DiscoveredEndpoints;
import io.warrenmq.runtime.channel.plan.HandlerSignature;
import io.warrenmq.runtime.channel.plan.IncomingSpec;
import io.warrenmq.runtime.channel.plan.OwnedChannels;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.eclipse.microprofile.config.ConfigProvider;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** A method that Warren feeds or that writes to Warren, joined to all its channels. */
final class WiredMethod {
  private static final Logger LOG = Logger.getLogger(WiredMethod.class);

  private final QuarkusMediatorConfiguration method;
  private final ChannelPlan plan;
  private final ChannelEndpoints endpoints;
  private final MediatorAdapter adapter;
  private final ChannelRegistry registry;
  private final ChannelRuntime runtime;
  private final Map<String, CompletableFuture<Multi<Message<?>>>> otherOutputs = new HashMap<>();

  /** One stream that the method reads, with its publisher if it comes from a queue. */
  private record Input(Multi<Message<?>> messages, @Nullable QueuePublisher publisher) {}

  WiredMethod(
      QuarkusMediatorConfiguration method,
      ChannelPlan plan,
      OwnedChannels owned,
      ChannelEndpoints endpoints,
      MediatorAdapter adapter,
      ChannelRegistry registry) {
    this.method = method;
    this.plan = plan;
    this.endpoints = endpoints;
    this.adapter = adapter;
    this.registry = registry;
    this.runtime = endpoints.runtime();
    boolean claimedAtRunTime =
        method.getIncoming().stream()
            .anyMatch(it -> plan.incoming().containsKey(it) && !owned.claimed().contains(it));
    if (claimedAtRunTime
        && !method.isBlocking()
        && DiscoveredEndpoints.signature(method).looksBlocking()) {
      method.setBlocking(true);
      method.setBlockingExecutionOrdered(true);
    }
  }

  /** Lets SmallRye's graph find a reader or a writer on each channel that is not Warren's. */
  void showOtherEnds(Consumer<ChannelConfiguration> graph) {
    method.getIncoming().stream()
        .filter(channel -> !plan.incoming().containsKey(channel))
        .forEach(channel -> graph.accept(new ChannelConfiguration(channel)));
    for (String channel : method.getOutgoings()) {
      if (!plan.outgoing().containsKey(channel)) {
        CompletableFuture<Multi<Message<?>>> outputs = new CompletableFuture<>();
        otherOutputs.put(channel, outputs);
        Multi<Message<?>> stream =
            Uni.createFrom()
                .completionStage(outputs)
                .onItem()
                .transformToMulti(Function.identity());
        registry.register(channel, shared(stream), method.getBroadcast());
      }
    }
  }

  private Multi<Message<?>> shared(Multi<Message<?>> stream) {
    return method.getBroadcast()
        ? stream.broadcast().toAtLeast(Math.max(1, method.getNumberOfSubscriberBeforeConnecting()))
        : stream;
  }

  void start() {
    if (method.getOutgoings().stream()
        .map(plan.outgoing()::get)
        .anyMatch(it -> it != null && !it.enabled())) {
      LOG.infof(
          "%s does not run, since a channel that it writes is disabled", method.methodAsString());
      return;
    }
    MethodAdapter body = new MethodAdapter(method, adapter, otherOutputs.isEmpty());
    Multi<Message<?>> outputs = method.shape() == Shape.PUBLISHER ? produce(body) : process(body);
    if (method.shape() == Shape.SUBSCRIBER) {
      outputs.subscribe().with(none -> {});
      return;
    }

    OutputSplitter.split(outputs, method.getOutgoings(), body.isTargeted()).forEach(this::connect);
  }

  private void connect(String channel, Multi<Message<?>> outputs) {
    CompletableFuture<Multi<Message<?>>> other = otherOutputs.get(channel);
    if (other == null) {
      endpoints.drain(channel, method.methodAsString(), outputs);
    } else {
      other.complete(outputs);
    }
  }

  /**
   * A producer stream that fails is not restarted, since it would repeat what it had sent; it fails
   * liveness instead. One that only overflowed, as a ticker can, repeats nothing and is restarted.
   */
  private Multi<Message<?>> produce(MethodAdapter body) {
    return runtime
        .restarts
        .restarting(
            method.methodAsString(),
            decorated(body.produce()),
            failure -> body.isGenerator() || failure instanceof BackPressureFailure)
        .onFailure()
        .invoke(failure -> adapter.failLiveness(method, failure));
  }

  private Multi<Message<?>> process(MethodAdapter body) {
    List<Input> inputs = new ArrayList<>();
    method.getIncoming().forEach(channel -> inputs.addAll(inputs(channel, body)));
    if (inputs.isEmpty()) {
      return Multi.createFrom().nothing();
    }
    boolean concurrent = method.getIncoming().stream().anyMatch(this::isConcurrent);
    List<List<Input>> runs = concurrent ? inputs.stream().map(List::of).toList() : List.of(inputs);
    return merge(runs.stream().map(together -> run(body, together)).toList());
  }

  private boolean isConcurrent(String channel) {
    IncomingSpec incomingSpec = plan.incoming().get(channel);
    return incomingSpec != null
        ? incomingSpec.concurrency() > 1
        : ConcurrencyConnectorConfig.getConcurrency(channel, ConfigProvider.getConfig())
            .isPresent();
  }

  private List<Input> inputs(String channel, MethodAdapter body) {
    List<Input> inputs = new ArrayList<>();
    IncomingSpec incomingSpec = plan.incoming().get(channel);
    if (incomingSpec == null) {
      for (var publisher : registry.getPublishers(channel)) {
        inputs.add(new Input(adapter.convert(MultiUtils.publisher(publisher), method), null));
      }
      return inputs;
    }
    HandlerSignature signature = DiscoveredEndpoints.signature(method);
    ConsumerSpec reader =
        new ConsumerSpec(
            method.methodAsString(),
            incomingSpec.queueOf(signature),
            incomingSpec.prefetch(),
            signature.payloadType(),
            endpoints.pause(channel),
            body.kind());
    while (incomingSpec.enabled() && inputs.size() < incomingSpec.concurrency()) {
      QueuePublisher publisher = runtime.incoming.publisher(reader);
      Multi<Message<?>> messages = endpoints.messages(channel, publisher);
      if (signature.takesGenericPayload()) {
        messages = messages.map(message -> message.withPayload(GenericPayload.from(message)));
      }
      inputs.add(new Input(messages, publisher));
    }
    return inputs;
  }

  private Multi<Message<?>> run(MethodAdapter body, List<Input> inputs) {
    if (isRestarted(body, inputs)) {
      return madeForEachSubscriber(() -> supervise(body, inputs));
    }
    return decorated(body.apply(join(inputs.stream().map(Input::messages).toList())))
        .onFailure()
        .invoke(failure -> adapter.failLiveness(method, failure));
  }

  /** A method that also reads another connector is not restarted, just as in SmallRye. */
  private boolean isRestarted(MethodAdapter body, List<Input> inputs) {
    Set<String> fed = plan.fedByWarren();
    return inputs.stream().allMatch(input -> input.publisher() != null)
        || (body.kind() == ConsumerSpec.Kind.STREAM_METHOD
            && method.getIncoming().stream().anyMatch(fed::contains)
            && method.getIncoming().stream()
                .allMatch(channel -> fed.contains(channel) || plan.inMemory().contains(channel)));
  }

  /** Calls the method again whenever its stream fails, and nacks what that stream held. */
  private Multi<Message<?>> supervise(MethodAdapter body, List<Input> inputs) {
    List<QueuePublisher> publishers = new ArrayList<>();
    List<RestartableInput> restartables = new ArrayList<>();
    List<Multi<Message<?>>> streams = new ArrayList<>();
    for (Input input : inputs) {
      QueuePublisher publisher = input.publisher();
      if (publisher != null) {
        publishers.add(publisher);
        streams.add(input.messages());
      } else {
        RestartableInput restartable =
            runtime.incoming.restartableInput(input.messages(), this::reportFailedInput);
        restartables.add(restartable);
        streams.add(restartable.messages());
      }
    }
    Multi<Message<?>> messages = join(streams);
    Multi<Message<?>> outputs =
        madeForEachSubscriber(() -> decorated(body.apply(messages)))
            .onFailure()
            .invoke(
                failure -> {
                  publishers.forEach(publisher -> publisher.nackHeld(failure));
                  restartables.forEach(restartable -> restartable.nackHeld(failure));
                });
    return runtime
        .restarts
        .restarting(method.methodAsString(), outputs, failure -> true)
        .onTermination()
        .invoke(() -> restartables.forEach(RestartableInput::close));
  }

  /**
   * Decorates the part that is restarted, so that a decorator that throws costs only an attempt.
   */
  private Multi<Message<?>> decorated(Multi<Message<?>> outputs) {
    return method.shape() == Shape.SUBSCRIBER
        ? outputs
        : endpoints.decorators().ofPublisher(outputs, method.getOutgoings(), false);
  }

  private void reportFailedInput(Throwable failure) {
    LOG.errorf(failure, "An in-memory producer of %s failed", method.methodAsString());
    adapter.failLiveness(method, failure);
  }

  /** The first stream is made now, so that a method that cannot even start fails start-up. */
  private static Multi<Message<?>> madeForEachSubscriber(Supplier<Multi<Message<?>>> make) {
    AtomicReference<@Nullable Multi<Message<?>>> first = new AtomicReference<>(make.get());
    return Multi.createFrom()
        .deferred(() -> Objects.requireNonNullElseGet(first.getAndSet(null), make));
  }

  private Multi<Message<?>> join(List<Multi<Message<?>>> streams) {
    Multi<Message<?>> messages;
    if (method.getMerge() == Merge.Mode.ONE) {
      messages = streams.get(0);
    } else if (method.getMerge() == Merge.Mode.CONCAT) {
      messages = Multi.createBy().concatenating().streams(streams);
    } else {
      messages = merge(streams);
    }
    return method.shape() == Shape.SUBSCRIBER
        ? endpoints.decorators().ofSubscriber(messages, method.getIncoming(), false)
        : messages;
  }

  /** Takes one at a time from each, so that no message waits here that another could handle. */
  private static Multi<Message<?>> merge(List<Multi<Message<?>>> streams) {
    return streams.size() == 1
        ? streams.get(0)
        : Multi.createBy()
            .merging()
            .withRequests(1)
            .withConcurrency(streams.size())
            .streams(streams);
  }
}
