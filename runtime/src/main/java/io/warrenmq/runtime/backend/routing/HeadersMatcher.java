package io.warrenmq.runtime.backend.routing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warrenmq.runtime.backend.model.Binding;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Matches headers by their text. A binding that needs all of its headers is indexed by the rarest
 * one only, so that a common header yields few candidates.
 */
final class HeadersMatcher implements BindingMatcher {
  private record Header(String name, String value) {}

  private final BindingIndex<Header> byHeader = new BindingIndex<>();
  private final Set<Binding> matchEverything = new LinkedHashSet<>();

  @Override
  public void add(Binding binding) {
    if (binding.matchAny()) {
      headersOf(binding).forEach(header -> byHeader.add(header, binding));
    } else {
      headersOf(binding)
          .min(Comparator.comparingInt(header -> byHeader.get(header).size()))
          .ifPresentOrElse(
              rarest -> byHeader.add(rarest, binding), () -> matchEverything.add(binding));
    }
  }

  @Override
  public void remove(Binding binding) {
    matchEverything.remove(binding);
    headersOf(binding).forEach(header -> byHeader.remove(header, binding));
  }

  @Override
  public void match(String routingKey, Map<String, Object> headers, Consumer<Binding> matches) {
    matchEverything.forEach(matches);
    headers.forEach(
        (name, value) -> {
          matchFiledUnder(new Header(name, text(value)), headers, matches);
          matchFiledUnder(new Header(name, Binding.ANY_VALUE), headers, matches);
        });
  }

  private void matchFiledUnder(
      Header header, Map<String, Object> headers, Consumer<Binding> matches) {
    for (Binding binding : byHeader.get(header)) {
      if (binding.matchAny() || hasAll(binding, headers)) {
        matches.accept(binding);
      }
    }
  }

  private static boolean hasAll(Binding binding, Map<String, Object> headers) {
    return headersOf(binding)
        .allMatch(
            wanted -> {
              Object value = headers.get(wanted.name());
              return value != null
                  && (wanted.value().equals(Binding.ANY_VALUE)
                      || text(value).equals(wanted.value()));
            });
  }

  private static Stream<Header> headersOf(Binding binding) {
    return binding.headers().entrySet().stream().map(e -> new Header(e.getKey(), e.getValue()));
  }

  private static String text(Object value) {
    return value instanceof byte[] bytes ? new String(bytes, UTF_8) : value.toString();
  }
}
