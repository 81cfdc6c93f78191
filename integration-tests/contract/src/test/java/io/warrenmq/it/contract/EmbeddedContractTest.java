package io.warrenmq.it.contract;

import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.embedded.BrokerSettings;
import io.warrenmq.runtime.embedded.EmbeddedBackend;
import java.nio.file.Path;
import java.util.function.Function;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedContractTest extends BackendContract {
  @TempDir Path directory;

  @Override
  protected Backend open(Function<String, QueuePolicy> policies) {
    return EmbeddedBackend.open(
        directory,
        new BrokerSettings(
            policies, MAX_MESSAGE_BYTES, 32 << 20, 256 << 20, 0, false, name -> false));
  }
}
