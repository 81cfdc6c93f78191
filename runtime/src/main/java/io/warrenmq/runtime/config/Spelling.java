package io.warrenmq.runtime.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Finds the name that was probably meant. Letter case and the kind of punctuation do not count. */
public final class Spelling {
  private static final int LONG_NAME = 12;

  private Spelling() {}

  /** The closest candidate that is at most {@code maxEdits} away. */
  public static Optional<String> nearest(String name, Collection<String> candidates, int maxEdits) {
    return candidates.stream()
        .filter(candidate -> Math.abs(candidate.length() - name.length()) <= maxEdits)
        .filter(candidate -> edits(name, candidate) <= maxEdits)
        .min(
            Comparator.<String>comparingInt(candidate -> edits(name, candidate))
                .thenComparing(Comparator.naturalOrder()));
  }

  /** The declared name that this one is probably a typo of. */
  public static Optional<String> meant(String name, Collection<String> declared) {
    List<String> candidates = declared.stream().filter(other -> !isSibling(name, other)).toList();
    return nearest(name, candidates, name.length() < LONG_NAME ? 1 : 2);
  }

  /** Names that differ only in their numbers, such as shard-1 and shard-2, are not typos. */
  private static boolean isSibling(String name, String other) {
    String first = QueueKeys.asVariable(name);
    String second = QueueKeys.asVariable(other);
    return !first.equals(second)
        && first.replaceAll("_?\\d+", "").equals(second.replaceAll("_?\\d+", ""));
  }

  /** Counts characters added, dropped, replaced, or swapped with their neighbour. */
  private static int edits(String first, String second) {
    char[] a = QueueKeys.asVariable(first).toCharArray();
    char[] b = QueueKeys.asVariable(second).toCharArray();
    int[][] cost = new int[a.length + 1][b.length + 1];
    for (int i = 0; i <= a.length; i++) {
      for (int j = 0; j <= b.length; j++) {
        if (i == 0 || j == 0) {
          cost[i][j] = i + j;
          continue;
        }
        int replaced = cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
        cost[i][j] = Math.min(replaced, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
        if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
          cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
      }
    }
    return cost[a.length][b.length];
  }
}
