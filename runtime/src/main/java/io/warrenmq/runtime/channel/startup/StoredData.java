package io.warrenmq.runtime.channel.startup;

/** What earlier runs of the application have stored. */
public interface StoredData {
  /** Whether there is a store; a server counts as one. Asking makes and opens nothing. */
  boolean exists();

  /** Moves what an earlier back end holds to the present one, if the settings ask for that. */
  void forward();
}
