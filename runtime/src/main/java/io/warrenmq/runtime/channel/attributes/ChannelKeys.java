package io.warrenmq.runtime.channel.attributes;

import static java.util.Comparator.comparing;
import static java.util.regex.Pattern.CASE_INSENSITIVE;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Splits a setting's name into channel and attribute. Both may hold dots, and an environment
 * variable has lost its case, dashes and quotes, so the application's channel names decide.
 */
final class ChannelKeys {
  private static final String SEPARATOR = "\\P{Alnum}";
  private static final Pattern MATCH_HEADERS =
      Pattern.compile(loosely(Direction.MATCH_HEADERS) + "(.+)", CASE_INSENSITIVE);

  private final Map<String, Pattern> channels;

  record Match(String channel, String attribute) {}

  ChannelKeys(Collection<String> names) {
    channels = names.stream().collect(Collectors.toMap(Function.identity(), ChannelKeys::pattern));
  }

  /** Of several possible splits, prefers a known attribute, and then the longest channel name. */
  Optional<Match> split(Direction direction, String rest, boolean fromEnvironment) {
    List<Match> matches = new ArrayList<>();
    channels.forEach(
        (channel, pattern) -> {
          // YAML puts each key that holds a dot in quotes.
          for (String prefix : List.of(channel + ".", '"' + channel + "\".")) {
            if (rest.startsWith(prefix)) {
              matches.add(new Match(channel, rest.substring(prefix.length()).replace("\"", "")));
            }
          }
          Matcher loose = pattern.matcher(rest);
          if (fromEnvironment && loose.matches()) {
            matches.add(new Match(channel, attributeOf(loose.group(1))));
          }
        });
    return matches.stream()
        .max(
            comparing((Match match) -> direction.reads(match.attribute()))
                .thenComparing(match -> match.channel().length()));
  }

  /** The attribute that the end of an environment variable's name stands for. */
  static String attributeOf(String text) {
    Matcher header = MATCH_HEADERS.matcher(text);
    if (header.matches()) {
      return Direction.MATCH_HEADERS + header.group(1);
    }
    return Stream.of(Direction.values())
        .flatMap(direction -> direction.attributes().stream())
        .filter(attribute -> text.matches(loosely(attribute)))
        .findFirst()
        .orElse(text);
  }

  private static Pattern pattern(String channel) {
    return Pattern.compile(
        "%s?%s%s{1,2}(\\p{Alnum}.*)".formatted(SEPARATOR, loosely(channel), SEPARATOR),
        CASE_INSENSITIVE);
  }

  /** Any character but an ASCII letter or digit may have become an underscore. */
  private static String loosely(String text) {
    return text.chars()
        .mapToObj(Character::toString)
        .map(character -> character.matches("\\p{Alnum}") ? character : SEPARATOR)
        .collect(joining());
  }
}
