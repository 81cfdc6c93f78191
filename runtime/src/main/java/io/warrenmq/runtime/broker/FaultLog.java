package io.warrenmq.runtime.broker;

import org.jboss.logging.Logger;

/** The broker's one log category. It only reports faults, so a sound start never loads it. */
final class FaultLog {
  static final Logger LOG = Logger.getLogger(Broker.class);

  private FaultLog() {}
}
