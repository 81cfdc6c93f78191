package io.warrenmq.runtime;

import io.quarkus.runtime.LaunchMode;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.config.StrippedValues;
import io.warrenmq.runtime.config.WarrenConfig;
import io.warrenmq.runtime.support.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.logging.Logger;

/** Decides where the embedded broker keeps its files. */
final class DataDirectory {
  private static final Logger LOG = Logger.getLogger(DataDirectory.class);
  private static final String KEY = "quarkus.warren.directory";
  private static final Path PRODUCTION = Path.of("data", "warren");

  private DataDirectory() {}

  /** The directory to open. A test gets a new one at each call. */
  static Path choose(WarrenConfig config, Launch launch) {
    try {
      Optional<Path> chosen = configuredOrDefault(config, launch);
      if (chosen.isEmpty()) {
        return temporary(launch);
      }
      boolean usesProductionDefault = config.directory().isEmpty() && launch.mode().isProduction();
      Path directory = usesProductionDefault ? requirePersistent(chosen.get()) : chosen.get();
      checkWritable(directory);
      return directory;
    } catch (IOException e) {
      throw new WarrenException("Warren cannot find a data directory; set " + KEY + ": " + e, e);
    }
  }

  /** The directory, if an earlier run left a journal there. It creates nothing. */
  static Optional<Path> existingStore(WarrenConfig config, Launch launch) {
    return configuredOrDefault(config, launch).filter(DataDirectory::hasJournal);
  }

  private static boolean hasJournal(Path directory) {
    String[] segments = directory.toFile().list((parent, name) -> name.endsWith(".log"));
    return segments != null && segments.length > 0;
  }

  private static Optional<Path> configuredOrDefault(WarrenConfig config, Launch launch) {
    Optional<Path> standard =
        switch (launch.mode()) {
          case TEST -> Optional.empty();
          case DEVELOPMENT -> Optional.of(launch.buildDirectory().resolve("warren"));
          default -> Optional.of(PRODUCTION);
        };
    return config
        .directory()
        .filter(directory -> launch.mode() != LaunchMode.TEST || isSetByUser())
        .map(Path::toAbsolutePath)
        .map(DataDirectory::refuseStoreAtUntrimmedPath)
        .or(() -> standard.map(Path::toAbsolutePath));
  }

  /** Ignores the default that a test build sets for packaged integration tests. */
  private static boolean isSetByUser() {
    return ConfigProvider.getConfig().getConfigValue(KEY).getSourceOrdinal() >= 0;
  }

  /** Earlier versions did not trim the setting, so a store may lie at the untrimmed path. */
  private static Path refuseStoreAtUntrimmedPath(Path directory) {
    Path parent = directory.getParent();
    String name = String.valueOf(directory.getFileName());
    String[] twins =
        parent == null
            ? null
            : parent
                .toFile()
                .list((in, it) -> !it.equals(name) && StrippedValues.strip(it).equals(name));
    for (String twinName : twins == null ? new String[0] : twins) {
      Path twin = directory.resolveSibling(twinName);
      if (hasJournal(twin)) {
        throw new ConfigurationException(
            ("%s is %s, but there is a store in %s, whose name has a space that Warren drops from"
                    + " the setting. Rename that directory to keep its messages, or move it away")
                .formatted(KEY, Text.quote(directory.toString()), Text.quote(twin.toString())),
            Set.of(KEY));
      }
    }
    return directory;
  }

  /** A new volume belongs to root, and Quarkus's images run as another user. */
  private static void checkWritable(Path directory) throws IOException {
    Path existing = Mounts.nearestExisting(directory);
    if (Files.isDirectory(existing) && !Files.isWritable(existing)) {
      throw new ConfigurationException(
          ("Warren cannot keep its messages in %s, since this process may not write to %s, which"
                  + " belongs to %s. Give it to the application's user with chown, on Kubernetes set"
                  + " quarkus.kubernetes.security-context.fs-group, or point %s elsewhere")
              .formatted(
                  Text.quote(directory.toString()),
                  Text.quote(existing.toString()),
                  Text.quote(Files.getOwner(existing).getName()),
                  KEY),
          Set.of(KEY));
    }
  }

  private static Path requirePersistent(Path directory) throws IOException {
    Optional<String> storage = Mounts.ephemeralStorage(directory);
    if (storage.isPresent()) {
      throw new ConfigurationException(
          ("Warren's default data directory %s lies on %s, where messages would be lost with the"
                  + " container or the machine. Mount a persistent volume there, or set %s")
              .formatted(Text.quote(directory.toString()), storage.get(), KEY),
          Set.of(KEY));
    }
    return directory;
  }

  private static Path temporary(Launch launch) throws IOException {
    Path directory = Files.createTempDirectory("warren-test-");
    launch.atStop(() -> remove(directory));
    return directory;
  }

  private static void remove(Path directory) {
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    } catch (IOException e) {
      LOG.warnf(e, "The test's data directory %s was not removed", directory);
    }
  }
}
