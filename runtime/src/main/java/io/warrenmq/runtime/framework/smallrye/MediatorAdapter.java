package io.warrenmq.runtime.framework.smallrye;

import io.quarkus.smallrye.reactivemessaging.runtime.QuarkusMediatorConfiguration;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.smallrye.reactive.messaging.Invoker;
import io.smallrye.reactive.messaging.MediatorConfiguration;
import io.smallrye.reactive.messaging.MessageConverter;
import io.smallrye.reactive.messaging.keyed.KeyValueExtractor;
import io.smallrye.reactive.messaging.providers.AbstractMediator;
import io.smallrye.reactive.messaging.providers.ProcessorMediator;
import io.smallrye.reactive.messaging.providers.PublisherMediator;
import io.smallrye.reactive.messaging.providers.StreamTransformerMediator;
import io.smallrye.reactive.messaging.providers.connectors.WorkerPoolRegistry;
import io.smallrye.reactive.messaging.providers.extension.HealthCenter;
import io.smallrye.reactive.messaging.providers.helpers.ConverterUtils;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.warrenmq.runtime.channel.ChannelRuntime;
import io.warrenmq.runtime.channel.threads.HandlerExecutor;
import io.warrenmq.runtime.channel.threads.PoolRetries;
import io.warrenmq.runtime.support.FatalError;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Inject;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.eclipse.microprofile.config.ConfigProvider;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jspecify.annotations.Nullable;

/**
 * What Warren borrows of SmallRye's mediators: arguments, worker pools, and the adapters for
 * streams. They neither convert, decorate nor broadcast here, since the wiring does that.
 */
@Singleton
public class MediatorAdapter {
  /** As many calls as SmallRye opens at once where no pool size is set. */
  private static final int DEFAULT_CONCURRENCY = 256;

  @Inject BeanManager beans;
  @Inject ChannelLifecycle channels;
  @Inject FatalError fatal;
  @Inject HealthCenter health;
  @Inject WorkerPoolRegistry pools;
  @Inject Provider<Vertx> vertx;
  @Inject Instance<MessageConverter> converters;
  @Inject Instance<KeyValueExtractor> extractors;

  Invoker invoker(MediatorConfiguration method) {
    Bean<?> bean = method.getBean();
    Object instance = beans.getReference(bean, Object.class, beans.createCreationalContext(bean));
    try {
      return method.getInvokerClass().getConstructor(Object.class).newInstance(instance);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Calls the method with a message's payload and metadata, as its parameters ask. */
  Function<Message<?>, @Nullable Object> call(MediatorConfiguration method, Invoker invoker) {
    var arguments =
        new AbstractMediator(method) {
          Object[] of(Message<?> message) {
            return getArguments(message);
          }

          @Override
          public boolean isConnected() {
            return true;
          }
        };
    return message -> invoker.invoke(arguments.of(message));
  }

  /** For a method that is called for a whole stream, or that takes no input. */
  AbstractMediator ofStream(QuarkusMediatorConfiguration method, Invoker invoker) {
    AbstractMediator mediator =
        switch (method.shape()) {
          case PUBLISHER -> new BarePublisher(method);
          case PROCESSOR -> new BareProcessor(method);
          default -> new BareTransformer(method);
        };
    mediator.setInvoker(invoker);
    mediator.setExtractors(extractors);
    mediator.setWorkerPoolRegistry(pools);
    mediator.setMaxConcurrency(concurrency(method));
    mediator.initialize(invoker);
    return mediator;
  }

  /** For the messages of a channel that is not Warren's. */
  Multi<Message<?>> convert(Multi<? extends Message<?>> messages, MediatorConfiguration method) {
    return DecoratorChain.widen(
        ConverterUtils.convert(messages, converters, method.getIngestedPayloadType()));
  }

  /** Reports to SmallRye's health check, as SmallRye does for a stream that ends in a failure. */
  void failLiveness(MediatorConfiguration method, Throwable failure) {
    health.reportApplicationFailure(method.methodAsString(), failure);
  }

  int concurrency(MediatorConfiguration method) {
    if (!method.isBlocking() || method.isBlockingExecutionOrdered()) {
      return 1;
    }
    String key = "smallrye.messaging.worker." + method.getWorkerPoolName() + ".max-concurrency";
    return ConfigProvider.getConfig()
        .getOptionalValue(key, Integer.class)
        .orElse(DEFAULT_CONCURRENCY);
  }

  HandlerExecutor workers(MediatorConfiguration method) {
    Context own = vertx.get().getOrCreateContext();
    String pool = method.getWorkerPoolName();
    String name = method.methodAsString();
    ChannelRuntime runtime = channels.runtime();
    if (pool == null) {
      return (queue, context, task) ->
          runtime.sharedPool.execute(name, queue, context == null ? own : context, task);
    }
    return (queue, context, task) ->
        runtime.poolRetries.submit(onNamedPool(pool, context == null ? own : context, task));
  }

  private PoolRetries.Submission onNamedPool(String pool, Context context, Runnable task) {
    AtomicBoolean started = new AtomicBoolean();
    Uni<Void> work =
        AbstractMediator.skipContextPropagation(
            () -> {
              if (!started.getAndSet(true)) {
                task.run();
              }
              return Uni.createFrom().voidItem();
            });
    return onRejection ->
        pools
            .executeWork(io.vertx.mutiny.core.Context.newInstance(context), work, pool, false)
            .subscribe()
            .with(done -> {}, onRejection);
  }

  private static final class BarePublisher extends PublisherMediator {
    BarePublisher(MediatorConfiguration method) {
      super(method);
    }

    @Override
    public Multi<? extends Message<?>> decorate(Multi<? extends Message<?>> outputs) {
      return outputs;
    }
  }

  private static final class BareProcessor extends ProcessorMediator {
    BareProcessor(MediatorConfiguration method) {
      super(method);
    }

    @Override
    public Multi<? extends Message<?>> convert(Multi<? extends Message<?>> inputs) {
      return inputs;
    }

    @Override
    public Multi<? extends Message<?>> decorate(Multi<? extends Message<?>> outputs) {
      return outputs;
    }
  }

  private static final class BareTransformer extends StreamTransformerMediator {
    BareTransformer(MediatorConfiguration method) {
      super(method);
    }

    @Override
    public Multi<? extends Message<?>> convert(Multi<? extends Message<?>> inputs) {
      return inputs;
    }

    @Override
    public Multi<? extends Message<?>> decorate(Multi<? extends Message<?>> outputs) {
      return outputs;
    }
  }
}
