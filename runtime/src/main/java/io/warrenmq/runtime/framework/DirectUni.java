package io.warrenmq.runtime.framework;

import io.smallrye.mutiny.operators.AbstractUni;

/** A {@code Uni} that signals its subscribers itself, with no context propagation. */
public abstract class DirectUni<T> extends AbstractUni<T> {}
