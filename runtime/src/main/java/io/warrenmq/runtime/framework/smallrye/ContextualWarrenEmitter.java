package io.warrenmq.runtime.framework.smallrye;

import io.quarkus.smallrye.reactivemessaging.runtime.ContextualEmitter;
import io.warrenmq.runtime.channel.produce.EmitterSender;
import io.warrenmq.runtime.channel.produce.WarrenMutinyEmitter;

/** Quarkus's {@link ContextualEmitter} has the methods of a {@code MutinyEmitter}. */
final class ContextualWarrenEmitter<T> extends WarrenMutinyEmitter<T>
    implements ContextualEmitter<T> {
  ContextualWarrenEmitter(EmitterSender sender) {
    super(sender);
  }
}
