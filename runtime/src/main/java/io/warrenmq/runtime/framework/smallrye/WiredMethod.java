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
  private final ChannelEndpoints ends;
  private final MediatorAdapter mediators;
  private final ChannelRegistry registry;
  private final Map<String, CompletableFuture<Multi<Message<?>>>> otherOutputs = new HashMap<>();

  /** One stream that the method reads, with the source behind it if that is Warren's. */
  private record Input(Multi<Message<?>> messages, @Nullable QueuePublisher source) {}

  WiredMethod(
      QuarkusMediatorConfiguration method,
      ChannelPlan plan,
      OwnedChannels claims,
      ChannelEndpoints ends,
      MediatorAdapter mediators,
      ChannelRegistry registry) {
    this.method = method;
    this.plan = plan;
    this.ends = ends;
    this.mediators = mediators;
    this.registry = registry;
    boolean claimedAtRunTime =
        method.getIncoming().stream()
            .anyMatch(it -> plan.intakes().containsKey(it) && !claims.claimed().contains(it));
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
        .filter(channel -> !plan.intakes().containsKey(channel))
        .forEach(channel -> graph.accept(new ChannelConfiguration(channel)));
    for (String channel : method.getOutgoings()) {
      if (!plan.routes().containsKey(channel)) {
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
        .map(plan.routes()::get)
        .anyMatch(it -> it != null && !it.enabled())) {
      LOG.infof(
          "%s does not run, since a channel that it writes is disabled", method.methodAsString());
      return;
    }
    MethodAdapter body = new MethodAdapter(method, mediators, otherOutputs.isEmpty());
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
      ends.drain(channel, method.methodAsString(), outputs);
    } else {
      other.complete(outputs);
    }
  }

  /**
   * A stream that failed is not started again, since it would repeat what it had sent, and so fails
   * liveness. One that could not wait for room is, since it sends what happens as it happens, as a
   * ticker does.
   */
  private Multi<Message<?>> produce(MethodAdapter body) {
    return ends.connector()
        .restarting(
            method.methodAsString(),
            decorated(body.produce()),
            failure -> body.isGenerator() || failure instanceof BackPressureFailure)
        .onFailure()
        .invoke(failure -> mediators.reportDeath(method, failure));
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
    IncomingSpec intake = plan.intakes().get(channel);
    return intake != null
        ? intake.concurrency() > 1
        : ConcurrencyConnectorConfig.getConcurrency(channel, ConfigProvider.getConfig())
            .isPresent();
  }

  private List<Input> inputs(String channel, MethodAdapter body) {
    List<Input> inputs = new ArrayList<>();
    IncomingSpec intake = plan.intakes().get(channel);
    if (intake == null) {
      for (var publisher : registry.getPublishers(channel)) {
        inputs.add(new Input(mediators.convert(MultiUtils.publisher(publisher), method), null));
      }
      return inputs;
    }
    HandlerSignature signature = DiscoveredEndpoints.signature(method);
    ConsumerSpec reader =
        new ConsumerSpec(
            method.methodAsString(),
            intake.queueOf(signature),
            intake.prefetch(),
            signature.payloadType(),
            intake.pause(),
            body.kind());
    while (intake.enabled() && inputs.size() < intake.concurrency()) {
      QueuePublisher source = ends.connector().source(reader);
      Multi<Message<?>> messages = ends.messages(channel, source);
      if (signature.takesGenericPayload()) {
        messages = messages.map(message -> message.withPayload(GenericPayload.from(message)));
      }
      inputs.add(new Input(messages, source));
    }
    return inputs;
  }

  private Multi<Message<?>> run(MethodAdapter body, List<Input> inputs) {
    if (isRestarted(body, inputs)) {
      return madeForEachSubscriber(() -> supervise(body, inputs));
    }
    return decorated(body.apply(join(inputs.stream().map(Input::messages).toList())))
        .onFailure()
        .invoke(failure -> mediators.reportDeath(method, failure));
  }

  /** Another connector's stream is left as SmallRye leaves it, since its failure is its own. */
  private boolean isRestarted(MethodAdapter body, List<Input> inputs) {
    Set<String> fed = plan.fedByWarren();
    return inputs.stream().allMatch(input -> input.source() != null)
        || (body.kind() == ConsumerSpec.Kind.STREAM_METHOD
            && method.getIncoming().stream().anyMatch(fed::contains)
            && method.getIncoming().stream()
                .allMatch(channel -> fed.contains(channel) || plan.inMemory().contains(channel)));
  }

  /** Calls the method again whenever its stream fails, and nacks what that stream held. */
  private Multi<Message<?>> supervise(MethodAdapter body, List<Input> inputs) {
    List<QueuePublisher> sources = new ArrayList<>();
    List<RestartableInput> relays = new ArrayList<>();
    List<Multi<Message<?>>> streams = new ArrayList<>();
    for (Input input : inputs) {
      QueuePublisher source = input.source();
      if (source != null) {
        sources.add(source);
        streams.add(input.messages());
      } else {
        RestartableInput relay =
            new RestartableInput(ends.connector(), input.messages(), this::reportDeadInput);
        relays.add(relay);
        streams.add(relay.messages());
      }
    }
    Multi<Message<?>> messages = join(streams);
    Multi<Message<?>> outputs =
        madeForEachSubscriber(() -> decorated(body.apply(messages)))
            .onFailure()
            .invoke(
                failure -> {
                  sources.forEach(source -> source.blame(failure));
                  relays.forEach(relay -> relay.blame(failure));
                });
    return ends.connector()
        .restarting(method.methodAsString(), outputs, failure -> true)
        .onTermination()
        .invoke(() -> relays.forEach(RestartableInput::close));
  }

  /** Inside what is restarted, so that a decorator that throws costs one message an attempt. */
  private Multi<Message<?>> decorated(Multi<Message<?>> outputs) {
    return method.shape() == Shape.SUBSCRIBER
        ? outputs
        : ends.decoration().ofPublisher(outputs, method.getOutgoings(), false);
  }

  private void reportDeadInput(Throwable failure) {
    LOG.errorf(failure, "An in-memory producer of %s failed", method.methodAsString());
    mediators.reportDeath(method, failure);
  }

  /** The first is made now, so that a method that cannot even start fails start-up. */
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
        ? ends.decoration().ofSubscriber(messages, method.getIncoming(), false)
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
