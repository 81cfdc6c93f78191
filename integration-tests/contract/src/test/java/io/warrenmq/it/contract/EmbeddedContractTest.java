package io.warrenmq.it.contract;

import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.QueuePolicy;
import io.warrenmq.runtime.broker.Broker;
import io.warrenmq.runtime.broker.BrokerSettings;
import java.nio.file.Path;
import java.util.function.Function;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedContractTest extends BackendContract {
  @TempDir Path directory;

  @Override
  protected Backend open(Function<String, QueuePolicy> policies) {
    return Broker.open(
        directory,
        new BrokerSettings(
            policies, MAX_MESSAGE_BYTES, 32 << 20, 256 << 20, 0, false, name -> false));
  }
}
