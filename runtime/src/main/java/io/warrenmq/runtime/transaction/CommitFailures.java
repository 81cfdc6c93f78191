package io.warrenmq.runtime.transaction;

import java.io.IOException;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientConnectionException;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells a commit that the database refused from one that it may have made without answering. */
final class CommitFailures {
  /** Causes can form a cycle. */
  private static final int MAX_CAUSES = 16;

  /**
   * The SQLSTATEs of a lost connection, an unknown completion, a server that ended the session or
   * broke, and a driver that gave up.
   */
  private static final String[] NO_VERDICT = {"08", "40003", "57", "58", "70", "HY", "S1", "XX"};

  private CommitFailures() {}

  /** Whether a commit that threw this was surely rolled back. */
  static boolean isRefusal(Throwable failure) {
    return causes(failure).noneMatch(CommitFailures::isLostConnection)
        && causes(failure)
            .anyMatch(cause -> cause instanceof SQLException sql && isRefusal(sql.getSQLState()));
  }

  static boolean isRefusal(@Nullable String sqlState) {
    return sqlState != null && Stream.of(NO_VERDICT).noneMatch(sqlState::startsWith);
  }

  private static boolean isLostConnection(Throwable cause) {
    return cause instanceof IOException
        || cause instanceof SQLNonTransientConnectionException
        || cause instanceof SQLTransientConnectionException
        || cause instanceof SQLRecoverableException
        || cause instanceof SQLTimeoutException;
  }

  private static Stream<Throwable> causes(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MAX_CAUSES);
  }
}
