package io.warrenmq.runtime.channel.invoke;

import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.subscription.MultiEmitter;
import io.smallrye.mutiny.subscription.MultiSubscriber;
import io.warrenmq.runtime.channel.threads.HandlerExecutor;
import io.warrenmq.runtime.framework.Streams;
import io.warrenmq.runtime.support.FatalError;
import java.util.concurrent.Flow;
import java.util.function.Consumer;
import java.util.function.Function;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jspecify.annotations.Nullable;

/**
 * A method that is called once for each message. Whatever it throws nacks that message, and the
 * stream goes on.
 *
 * @param feedsWarren whether all its outputs go to Warren, which is sure to ack or nack each
 * @param workers null unless the method blocks
 * @param concurrency the most calls that are open at once
 * @param fatal hears of an error around a call whose stream Warren cannot start again
 */
public record HandlerMethod(
    String name,
    Function<Message<?>, @Nullable Object> call,
    Ack ack,
    Output output,
    boolean feedsWarren,
    boolean transactional,
    @Nullable HandlerExecutor workers,
    int concurrency,
    FatalError fatal) {

  /** When the message is acked. */
  public enum Ack {
    BEFORE,
    /** Once the call has ended and all its outputs are acked. */
    AFTER,
    MANUAL
  }

  /** What the method gives, at once or through a {@code Uni} or a {@code CompletionStage}. */
  public enum Output {
    NONE,
    ONE,
    STREAM
  }

  /**
   * The outputs for these inputs. For a method with no output, an empty stream that ends with them.
   */
  public Multi<Message<?>> apply(Multi<Message<?>> inputs) {
    if (output == Output.NONE) {
      return Multi.createFrom().emitter(end -> inputs.subscribe(new InputSubscriber(this, end)));
    }
    var outputs = inputs.onItem().transformToMulti(this::outputs);
    return concurrency == 1 ? outputs.concatenate() : outputs.withRequests(1).merge(concurrency);
  }

  private Multi<Message<?>> outputs(Message<?> input) {
    return Streams.flatten(
        Streams.<Multi<Message<?>>>uni(end -> new HandlerCall(this, input, end::complete).start()));
  }

  private static final class InputSubscriber implements MultiSubscriber<Message<?>> {
    private final HandlerMethod handler;
    private final MultiEmitter<?> end;
    private Consumer<Multi<Message<?>>> askForNext = outputs -> {};

    InputSubscriber(HandlerMethod handler, MultiEmitter<?> end) {
      this.handler = handler;
      this.end = end;
    }

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
      askForNext = outputs -> subscription.request(1);
      subscription.request(handler.concurrency);
    }

    @Override
    public void onItem(Message<?> input) {
      new HandlerCall(handler, input, askForNext).start();
    }

    @Override
    public void onFailure(Throwable failure) {
      end.fail(failure);
    }

    @Override
    public void onCompletion() {
      end.complete();
    }
  }
}
