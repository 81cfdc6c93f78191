package io.warrenmq.faults;

import io.smallrye.reactive.messaging.MutinyEmitter;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.reactive.messaging.Channel;

/** The emitter of each route. */
@Singleton
public class Emitters {
  @Inject
  @Channel("ordered")
  MutinyEmitter<String> ordered;

  @Inject
  @Channel("unordered")
  MutinyEmitter<String> unordered;

  @Inject
  @Channel("pooled")
  MutinyEmitter<String> pooled;

  @Inject
  @Channel("asynchronous")
  MutinyEmitter<String> asynchronous;

  @Inject
  @Channel("processor")
  MutinyEmitter<String> processor;

  @Inject
  @Channel("stream")
  MutinyEmitter<String> stream;

  @Inject
  @Channel("transactional")
  MutinyEmitter<String> transactional;

  @Inject
  @Channel("grouped")
  MutinyEmitter<String> grouped;

  @Inject
  @Channel("reminders")
  MutinyEmitter<String> reminders;

  MutinyEmitter<String> of(Step.Route route) {
    return switch (route) {
      case ORDERED -> ordered;
      case UNORDERED -> unordered;
      case POOLED -> pooled;
      case ASYNCHRONOUS -> asynchronous;
      case PROCESSOR -> processor;
      case STREAM -> stream;
      case TRANSACTIONAL -> transactional;
      case GROUPED -> grouped;
      case REMINDERS -> reminders;
    };
  }
}
