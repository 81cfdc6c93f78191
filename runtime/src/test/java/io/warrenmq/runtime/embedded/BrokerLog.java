package io.warrenmq.runtime.embedded;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.stream.Collectors;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Keeps the broker's newest log lines for a test to read, and off the console. */
final class BrokerLog extends Handler implements BeforeEachCallback, AfterEachCallback {
  private static final int KEPT = 100;

  private final Logger logger = Logger.getLogger(EmbeddedBackend.class.getName());
  private final Deque<LogRecord> records = new ArrayDeque<>();

  @Override
  public void beforeEach(ExtensionContext context) {
    logger.setUseParentHandlers(false);
    logger.addHandler(this);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    logger.removeHandler(this);
    logger.setUseParentHandlers(true);
  }

  /** The lines since the last call. */
  synchronized String take() {
    String text =
        records.stream()
            .map(new SimpleFormatter()::formatMessage)
            .collect(Collectors.joining("\n"));
    records.clear();
    return text;
  }

  @Override
  public synchronized void publish(LogRecord record) {
    if (records.size() == KEPT) {
      records.removeFirst();
    }
    records.add(record);
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}
}
