package io.warrenmq.runtime;

import io.quarkus.runtime.ExecutorRecorder;
import io.quarkus.runtime.ThreadPoolConfig;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.channel.ChannelRuntime;
import io.warrenmq.runtime.config.WarrenConfig;
import io.warrenmq.runtime.send.SendBudget;
import io.warrenmq.runtime.support.RateLimitedLog;
import io.warrenmq.runtime.transaction.OpenTransactions;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.function.Function;

/** Assembles what the channels and the API share above the back end. */
@Singleton
public class SendingBeans {
  private final WarrenConfig config;
  private final Launch launch;

  SendingBeans(WarrenConfig config, Launch launch) {
    this.config = config;
    this.launch = launch;
  }

  @Produces
  @Singleton
  SendBudget budget() {
    launch.atStop(RateLimitedLog::logTotals);
    return new SendBudget(Settings.forBroker(config).maxUnconfirmedBytes());
  }

  /** Made after the back end, and so closed before it. */
  @Produces
  @Singleton
  OpenTransactions openTransactions(Backend backend) {
    OpenTransactions open = new OpenTransactions(backend);
    launch.atStop(() -> open.close(config.shutdownTimeout()));
    return open;
  }

  @Produces
  @Singleton
  ChannelRuntime.Settings channelSettings(ThreadPoolConfig pool) {
    Function<String, QueuePolicy> policies = Settings.forBroker(config).policies();
    return new ChannelRuntime.Settings(
        ExecutorRecorder.getMaxSize(pool), queue -> policies.apply(queue).lease());
  }
}
