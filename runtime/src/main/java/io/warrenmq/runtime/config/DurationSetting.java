package io.warrenmq.runtime.config;

import io.quarkus.runtime.configuration.DurationConverter;
import java.time.Duration;
import org.eclipse.microprofile.config.spi.Converter;
import org.jspecify.annotations.Nullable;

/** Reads a duration as Quarkus does, but with an error that shows how to write one. */
public final class DurationSetting implements Converter<Duration> {
  public static final String EXAMPLES = "Write it as 500ms, 30s, 15m, 2h or 1d";

  private static final long serialVersionUID = 1L;

  @Override
  public @Nullable Duration convert(String text) {
    try {
      return DurationConverter.parseDuration(text);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("That is no duration. " + EXAMPLES, e);
    }
  }
}
