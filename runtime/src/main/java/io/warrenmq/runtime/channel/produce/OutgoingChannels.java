package io.warrenmq.runtime.channel.produce;

import io.smallrye.mutiny.Multi;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.channel.plan.OutgoingSpec;
import io.warrenmq.runtime.channel.threads.BackgroundTasks;
import io.warrenmq.runtime.codec.PayloadCodec;
import io.warrenmq.runtime.send.SendBudget;
import io.warrenmq.runtime.support.FatalError;
import io.warrenmq.runtime.telemetry.Telemetry;
import io.warrenmq.runtime.transaction.TransactionLocator;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.OnOverflow;

/** Makes what the application's emitters and {@code @Outgoing} methods send through. */
public final class OutgoingChannels {
  private final Backend backend;
  private final PayloadCodec codec;
  private final Telemetry telemetry;
  private final BackgroundTasks background;
  private final FatalError fatal;
  private final Set<OutgoingSubscriber> methods = ConcurrentHashMap.newKeySet();

  public OutgoingChannels(
      Backend backend,
      PayloadCodec codec,
      Telemetry telemetry,
      BackgroundTasks background,
      FatalError fatal) {
    this.backend = backend;
    this.codec = codec;
    this.telemetry = telemetry;
    this.background = background;
    this.fatal = fatal;
  }

  public ChannelSender sender(String channel, OutgoingSpec spec) {
    return new ChannelSender(backend, codec, telemetry, channel, spec);
  }

  public EmitterSender forEmitters(
      ChannelSender channel,
      TransactionLocator transactions,
      OtherConnectorAcks acks,
      SendBudget.Account budget,
      OnOverflow.Strategy strategy,
      long bufferSize) {
    Overflow overflow = new Overflow(strategy, bufferSize, budget, background);
    return new EmitterSender(channel, transactions, acks, budget, overflow, background, fatal);
  }

  public OutgoingSubscriber forMethod(
      ChannelSender channel, String method, UnaryOperator<Multi<Message<?>>> decorate) {
    OutgoingSubscriber subscriber = new OutgoingSubscriber(channel, method, decorate, background);
    methods.add(subscriber);
    return subscriber;
  }

  /** Asks the methods for no more. */
  public void stop() {
    methods.forEach(OutgoingSubscriber::stop);
  }

  /** The methods' outputs that the back end has not yet answered. */
  public int unconfirmed() {
    return methods.stream().mapToInt(OutgoingSubscriber::unconfirmed).sum();
  }
}
