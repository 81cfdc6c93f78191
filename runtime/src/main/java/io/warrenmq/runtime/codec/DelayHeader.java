package io.warrenmq.runtime.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warrenmq.DelayTooLongException;
import io.warrenmq.InvalidValueException;
import io.warrenmq.Limits;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.support.Text;
import java.time.Duration;
import java.util.regex.Pattern;

/** A header that asks for a delay in milliseconds, as a number or as text. */
public record DelayHeader(String name) {
  /** The header of RabbitMQ's delayed-message plugin. */
  public static final DelayHeader X_DELAY = new DelayHeader("x-delay");

  private static final Pattern NUMBER = Pattern.compile("[+-]?[0-9]+(\\.[0-9]*)?");

  /**
   * The metadata with the header's delay, if that is positive. As in the plugin, {@code x-delay} is
   * then negated, so that forwarding the headers does not delay the message again.
   */
  public OutgoingMetadata applyTo(OutgoingMetadata metadata) {
    Object value = metadata.getHeaders().get(name);
    long millis = value == null ? 0 : millis(value);
    if (millis <= 0) {
      return metadata;
    }
    if (metadata.getDelay().isPresent() || metadata.getDeliveryTime().isPresent()) {
      throw new InvalidValueException(
          "Both a due time and the header %s are set; only one is allowed"
              .formatted(Text.quote(name)));
    }
    OutgoingMetadata.Builder delayed = metadata.toBuilder().withDelay(Duration.ofMillis(millis));
    return (equals(X_DELAY) ? delayed.withHeader(name, -millis) : delayed).build();
  }

  private long millis(Object value) {
    double millis = value instanceof Number number ? number.doubleValue() : parse(value);
    if (Double.isNaN(millis)) {
      throw new InvalidValueException(
          "The header %s is %s; it must be a number of milliseconds"
              .formatted(Text.quote(name), Text.quote("%.40s".formatted(value))));
    }
    if (millis > (double) Limits.MAX_DELAY.toMillis()) {
      throw new DelayTooLongException(
          "The header %s asks for a delay over the limit of 10 years".formatted(Text.quote(name)));
    }
    return (long) Math.ceil(millis);
  }

  private static double parse(Object value) {
    String text =
        (value instanceof byte[] bytes ? new String(bytes, UTF_8) : value.toString()).strip();
    return NUMBER.matcher(text).matches() ? Double.parseDouble(text) : Double.NaN;
  }
}
