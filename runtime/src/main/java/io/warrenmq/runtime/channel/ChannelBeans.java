package io.warrenmq.runtime.channel;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.quarkus.arc.DefaultBean;
import io.warrenmq.runtime.codec.PayloadCodec;
import io.warrenmq.runtime.support.FatalError;
import io.warrenmq.runtime.telemetry.Telemetry;
import io.warrenmq.runtime.telemetry.Tracing;
import io.warrenmq.runtime.transaction.TransactionLocator;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;

/** What every way of sending shares. */
@Singleton
public class ChannelBeans {
  @Produces
  @Singleton
  PayloadCodec codec(ObjectMapper mapper) {
    return new PayloadCodec(mapper);
  }

  @Produces
  @Singleton
  FatalError fatalError() {
    return new FatalError();
  }

  /** Gives way to {@link JtaTransactions} where the application has JTA. */
  @Produces
  @Singleton
  @DefaultBean
  TransactionLocator noTransactions() {
    return () -> null;
  }

  @Produces
  @Singleton
  Telemetry telemetry(Instance<Tracing> tracing, Instance<Telemetry.Refusals> refusals) {
    return new Telemetry(
        tracing.isResolvable() ? tracing.get() : Tracing.OFF,
        refusals.isResolvable() ? refusals.get() : Telemetry.Refusals.UNCOUNTED);
  }
}
