package io.warrenmq.runtime.support;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionException;

/** The text that is stored with a message to say why its last attempt failed. */
public final class FailureText {
  public static final int MAX_CHARACTERS = 2000;

  private static final String CAUSED_BY = "; caused by ";
  private static final String CUT_MARK = " [...]";

  /** An overridden {@code getCause} can make up new causes without end. */
  private static final int MAX_CAUSES = 1000;

  private FailureText() {}

  /** The failure and its causes, outermost first, in at most {@link #MAX_CHARACTERS}. */
  public static String of(Throwable failure) {
    List<String> texts = textsOfCauses(failure);
    String root = texts.get(texts.size() - 1);
    if (texts.size() == 1) {
      return shorten(root, MAX_CHARACTERS);
    }
    return fit(String.join(CAUSED_BY, texts.subList(0, texts.size() - 1)), CAUSED_BY + root);
  }

  /** Marks where it cuts a text that is too long, and keeps the start of its last cause. */
  public static String cut(String text) {
    if (text.length() <= MAX_CHARACTERS) {
      return text;
    }
    int root = text.lastIndexOf(CAUSED_BY);
    return root < 0
        ? shorten(text, MAX_CHARACTERS)
        : fit(text.substring(0, root), text.substring(root));
  }

  private static List<String> textsOfCauses(Throwable failure) {
    Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    List<String> texts = new ArrayList<>();
    for (Throwable next = failure;
        next != null && seen.size() < MAX_CAUSES && seen.add(next);
        next = next.getCause()) {
      if (!(next instanceof CompletionException) || next.getCause() == null) {
        texts.add(shorten(textOf(next), MAX_CHARACTERS));
      }
    }
    return texts.isEmpty() ? List.of(textOf(failure)) : texts;
  }

  /** An application's {@code getMessage} may throw, and the attempt must still end. */
  private static String textOf(Throwable failure) {
    try {
      return String.valueOf(failure.toString());
    } catch (RuntimeException | StackOverflowError e) {
      return failure.getClass().getName();
    }
  }

  /** Each part is sure of half the room, and takes what the other leaves. */
  private static String fit(String outer, String root) {
    String keptRoot = shorten(root, Math.max(MAX_CHARACTERS / 2, MAX_CHARACTERS - outer.length()));
    return shorten(outer, MAX_CHARACTERS - keptRoot.length()) + keptRoot;
  }

  private static String shorten(String text, int most) {
    if (text.length() <= most) {
      return text;
    }
    int end = most - CUT_MARK.length();
    boolean splitsPair = Character.isHighSurrogate(text.charAt(end - 1));
    return text.substring(0, splitsPair ? end - 1 : end) + CUT_MARK;
  }
}
