package io.warrenmq.it.contract;

import io.warrenmq.Feature;
import io.warrenmq.MessageState;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import java.util.function.Function;
import org.junit.jupiter.api.Nested;

/**
 * What every back end does. A back end runs the suite by extending this class. A test is skipped
 * only for a {@link Feature} that the back end lacks.
 */
public abstract class BackendContract {
  /** The {@code max-message-size} that {@link #open} must set. */
  public static final int MAX_MESSAGE_BYTES = 1 << 20;

  /** Opens the back end. Within one test, each call opens the same store. */
  protected abstract Backend open(Function<String, QueuePolicy> policies);

  /** Why the queue's oldest dead letter died. A back end that cannot browse overrides this. */
  protected String deathReason(Backend backend, String queue) {
    return ContractTopic.browse(backend, queue, MessageState.DEAD).get(0).reason().orElseThrow();
  }

  @Nested
  class Sending extends SendingContract {
    Sending() {
      super(BackendContract.this);
    }
  }

  @Nested
  class Dispatch extends DispatchContract {
    Dispatch() {
      super(BackendContract.this);
    }
  }

  @Nested
  class Delays extends DelaysContract {
    Delays() {
      super(BackendContract.this);
    }
  }

  @Nested
  class Attempts extends AttemptsContract {
    Attempts() {
      super(BackendContract.this);
    }
  }

  @Nested
  class DeadLetters extends DeadLettersContract {
    DeadLetters() {
      super(BackendContract.this);
    }
  }

  @Nested
  class Expiry extends ExpiryContract {
    Expiry() {
      super(BackendContract.this);
    }
  }

  @Nested
  class Exchanges extends ExchangesContract {
    Exchanges() {
      super(BackendContract.this);
    }
  }

  @Nested
  class Administering extends AdministrationContract {
    Administering() {
      super(BackendContract.this);
    }
  }

  @Nested
  class Transactions extends TransactionsContract {
    Transactions() {
      super(BackendContract.this);
    }
  }

  @Nested
  class Keys extends KeysContract {
    Keys() {
      super(BackendContract.this);
    }
  }

  @Nested
  class Stopping extends StoppingContract {
    Stopping() {
      super(BackendContract.this);
    }
  }
}
