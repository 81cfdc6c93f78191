package io.warrenmq.runtime.framework;

import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.operators.AbstractMulti;
import io.smallrye.mutiny.operators.multi.MultiMapOp;
import io.smallrye.mutiny.operators.multi.MultiSelectWhereOp;
import io.smallrye.mutiny.operators.uni.UniOnItemTransformToMulti;
import io.smallrye.mutiny.operators.uni.builders.UniCreateWithEmitter;
import io.smallrye.mutiny.subscription.MultiSubscriber;
import io.smallrye.mutiny.subscription.UniEmitter;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Mutiny's operators without context propagation. Its own factories capture the caller's contexts
 * and restore them at each step, which is slow and carries a transaction to other threads.
 */
public final class Streams {
  private Streams() {}

  /** {@code subscribe} has to follow the Reactive Streams rules itself. */
  public static <T> Multi<T> multi(Consumer<MultiSubscriber<? super T>> subscribe) {
    return new AbstractMulti<>() {
      @Override
      public void subscribe(MultiSubscriber<? super T> subscriber) {
        subscribe.accept(subscriber);
      }
    };
  }

  public static <T> Uni<T> uni(Consumer<UniEmitter<? super T>> start) {
    return new UniCreateWithEmitter<>(start);
  }

  public static <T> Multi<T> flatten(Uni<Multi<T>> stream) {
    return new UniOnItemTransformToMulti<Multi<T>, T>(stream, Function.identity());
  }

  public static <T> Multi<T> filter(Multi<? extends T> items, Predicate<T> keep) {
    return new MultiSelectWhereOp<>(items, keep);
  }

  public static <T> Multi<T> map(Multi<T> items, UnaryOperator<T> change) {
    return new MultiMapOp<>(items, change);
  }
}
