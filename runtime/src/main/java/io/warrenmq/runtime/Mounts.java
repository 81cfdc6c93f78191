package io.warrenmq.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Tells from Linux's mount table whether a path lies on storage that is lost with its container.
 */
final class Mounts {
  private static final Path TABLE = Path.of("/proc/self/mountinfo");
  private static final Pattern OCTAL_ESCAPE = Pattern.compile("\\\\([0-7]{3})");

  /** The source within its file system, the mount point, and the type after the optional fields. */
  private static final Pattern LINE =
      Pattern.compile("\\S+ \\S+ \\S+ (\\S+) (\\S+) .*? - (\\S+).*");

  private Mounts() {}

  /** Names the storage if it is ephemeral. Without a mount table, none counts as that. */
  static Optional<String> ephemeralStorage(Path directory) throws IOException {
    if (!Files.isReadable(TABLE)) {
      return Optional.empty();
    }
    return ephemeralStorage(
        nearestExisting(directory).toRealPath(), new String(Files.readAllBytes(TABLE), UTF_8));
  }

  /** The path itself or its nearest ancestor that exists, or else its root. */
  static Path nearestExisting(Path path) {
    Path parent = path.toAbsolutePath().getParent();
    return parent == null || Files.exists(path) ? path : nearestExisting(parent);
  }

  static Optional<String> ephemeralStorage(Path realPath, String table) {
    String path = realPath + "/";
    Optional<String> storage = Optional.empty();
    int deepest = 0;
    for (String line : table.lines().toList()) {
      Matcher mount = LINE.matcher(line);
      if (mount.matches()) {
        String point = unescape(mount.group(2)).replaceFirst("/?$", "/");
        // Of two mounts on one point, the later hides the earlier.
        if (path.startsWith(point) && point.length() >= deepest) {
          deepest = point.length();
          storage = describe(mount.group(1), mount.group(3));
        }
      }
    }
    return storage;
  }

  private static Optional<String> describe(String source, String type) {
    if (source.contains("kubernetes.io~empty-dir")) {
      return Optional.of("an emptyDir volume");
    }
    return switch (type) {
      case "overlay", "fuse.fuse-overlayfs", "aufs" -> Optional.of("the container's overlay");
      case "tmpfs", "ramfs" -> Optional.of(type);
      default -> Optional.empty();
    };
  }

  private static String unescape(String field) {
    return OCTAL_ESCAPE
        .matcher(field)
        .replaceAll(
            code ->
                Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 8))));
  }
}
