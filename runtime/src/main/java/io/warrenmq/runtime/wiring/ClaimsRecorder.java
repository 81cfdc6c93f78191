package io.warrenmq.runtime.wiring;

import io.quarkus.runtime.annotations.Recorder;
import java.util.function.Supplier;

/** Carries the build's decisions into the application. */
@Recorder
public class ClaimsRecorder {
  public Supplier<Claims> claims(Claims claims) {
    return () -> claims;
  }
}
