package io.warrenmq.runtime.config;

import io.smallrye.config.ConfigSourceInterceptor;
import io.smallrye.config.ConfigSourceInterceptorContext;
import io.smallrye.config.ConfigValue;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Strips white space around the values of Warren's settings, since a properties file keeps
 * invisible trailing spaces. Passwords are left as written, to match what clients were given.
 */
public final class StrippedValues implements ConfigSourceInterceptor {
  private static final long serialVersionUID = 1L;
  private static final Pattern SPACE_AROUND = Pattern.compile("^[\\s\\p{Z}]+|[\\s\\p{Z}]+$");

  /** Unlike {@link String#strip}, also strips no-break spaces, as pasted from a web page. */
  public static String strip(String value) {
    return SPACE_AROUND.matcher(value).replaceAll("");
  }

  @Override
  public @Nullable ConfigValue getValue(ConfigSourceInterceptorContext context, String name) {
    ConfigValue found = context.proceed(name);
    if (found == null || found.getValue() == null || !isWarrens(name, found.getValue())) {
      return found;
    }
    return found.withValue(strip(found.getValue()));
  }

  /** Quarkus reads a channel's connector itself. Warren strips the other attributes as it reads. */
  private static boolean isWarrens(String name, String value) {
    return name.startsWith("quarkus.warren.")
        ? !name.endsWith(".password")
        : name.endsWith(".connector") && strip(value).equals("warren");
  }
}
