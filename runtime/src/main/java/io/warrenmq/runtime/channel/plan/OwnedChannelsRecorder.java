package io.warrenmq.runtime.channel.plan;

import io.quarkus.runtime.annotations.Recorder;
import java.util.function.Supplier;

/** Carries the build's decisions into the application. */
@Recorder
public class OwnedChannelsRecorder {
  public Supplier<OwnedChannels> owned(OwnedChannels owned) {
    return () -> owned;
  }
}
