package io.warrenmq.runtime.embedded.journal.disk;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.warrenmq.InvalidValueException;
import io.warrenmq.WarrenException;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A real directory, readable only by its owner and locked by one process. */
public final class FileDisk implements Disk {
  private static final String LOCK = "lock";

  private static final Set<String> COPY_ON_WRITE = Set.of("zfs", "btrfs", "bcachefs", "apfs");

  /** Closing any channel to a lock file drops the process's lock, so none is opened twice. */
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  private final Path directory;
  private final FileChannel lock;

  /** Detects a replaced lock file. Null on Windows, where an open file cannot be deleted. */
  private final @Nullable Object lockIdentity;

  private final Set<FileChannel> channels = ConcurrentHashMap.newKeySet();

  /** Kept open, since a sync must not fail just because the process is out of descriptors. */
  private final @Nullable FileChannel directoryChannel;

  private FileDisk(Path directory, FileChannel lock) throws IOException {
    this.directory = directory;
    this.lock = lock;
    lockIdentity = identityOf(directory.resolve(LOCK));
    directoryChannel = openDirectory(directory);
  }

  public static FileDisk lock(Path path) throws IOException {
    createDirectories(path.toAbsolutePath());
    Path directory = path.toRealPath();
    if (!HELD.add(directory)) {
      throw inUse(directory);
    }
    FileChannel channel = null;
    try {
      channel = openChannel(directory.resolve(LOCK));
      if (channel.tryLock() == null) {
        throw inUse(directory);
      }
      return new FileDisk(directory, channel);
    } catch (IOException | RuntimeException e) {
      if (channel != null) {
        channel.close();
      }
      HELD.remove(directory);
      throw e instanceof OverlappingFileLockException ? inUse(directory) : failure(directory, e);
    }
  }

  /** For a backup. A directory that is not empty is refused untouched. */
  public static FileDisk lockEmpty(Path path) throws IOException {
    if (Files.isDirectory(path) && !list(path).stream().allMatch("lost+found"::equals)) {
      throw new InvalidValueException("A backup needs an empty directory, and " + path + " is not");
    }
    return lock(path);
  }

  private static WarrenException failure(Path directory, Exception e) {
    return e instanceof WarrenException known
        ? known
        : new WarrenException("Cannot lock the data directory " + directory + ": " + e, e);
  }

  private static WarrenException inUse(Path directory) {
    return new WarrenException(
        "The data directory "
            + directory
            + " is in use by another instance. Stop that one, or give this one its own"
            + " quarkus.warren.directory");
  }

  /** Each new directory is synced into its parent, or a power loss could lose the whole store. */
  private static void createDirectories(Path directory) throws IOException {
    Path parent = directory.getParent();
    if (parent != null && !Files.isDirectory(directory)) {
      createDirectories(parent);
      Files.createDirectories(directory, ownerOnly(directory, "rwx------"));
      try (FileChannel directoryChannel = openDirectory(parent)) {
        sync(directoryChannel);
      }
    }
  }

  private static FileChannel openChannel(Path file) throws IOException {
    return FileChannel.open(file, Set.of(CREATE, READ, WRITE), ownerOnly(file, "rw-------"));
  }

  private static FileAttribute<?>[] ownerOnly(Path path, String permissions) {
    return isPosix(path)
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions))
        }
        : new FileAttribute<?>[0];
  }

  private static boolean isPosix(Path path) {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix");
  }

  /** Null on Windows, which cannot open a directory as a channel. */
  private static @Nullable FileChannel openDirectory(Path directory) throws IOException {
    return isPosix(directory) ? FileChannel.open(directory, READ) : null;
  }

  private static void sync(@Nullable FileChannel directoryChannel) throws IOException {
    if (directoryChannel != null) {
      directoryChannel.force(true);
    }
  }

  @Override
  public List<String> list() throws IOException {
    return list(directory);
  }

  private static List<String> list(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.map(file -> file.getFileName().toString()).filter(n -> !n.equals(LOCK)).toList();
    }
  }

  @Override
  public File open(String name) throws IOException {
    FileChannel channel = openChannel(directory.resolve(name));
    channels.add(channel);
    return new ChannelFile(channel);
  }

  @Override
  public void rename(String from, String to) throws IOException {
    Files.move(directory.resolve(from), directory.resolve(to), StandardCopyOption.ATOMIC_MOVE);
  }

  @Override
  public void delete(String name) throws IOException {
    Files.deleteIfExists(directory.resolve(name));
  }

  @Override
  public void syncDirectory() throws IOException {
    sync(directoryChannel);
  }

  @Override
  public long usableBytes() {
    return directory.toFile().getUsableSpace();
  }

  @Override
  public boolean isCopyOnWrite() {
    try {
      return COPY_ON_WRITE.contains(Files.getFileStore(directory).type());
    } catch (IOException noMountTable) {
      return false;
    }
  }

  @Override
  public boolean isGone(String name) {
    try {
      return !Objects.equals(lockIdentity, identityOf(directory.resolve(LOCK)))
          || Files.notExists(directory.resolve(name));
    } catch (IOException e) {
      return e instanceof NoSuchFileException;
    }
  }

  private static @Nullable Object identityOf(Path file) throws IOException {
    return Files.readAttributes(file, BasicFileAttributes.class).fileKey();
  }

  @Override
  public String describe(String name) {
    return directory.resolve(name).toString();
  }

  /** Closes every file that is still open, and unlocks the directory. */
  @Override
  public synchronized void close() throws IOException {
    if (!lock.isOpen()) {
      // Already closed. Another instance may hold the directory by now.
      return;
    }
    try (lock;
        directoryChannel) {
      for (FileChannel channel : channels) {
        channel.close();
      }
    } finally {
      HELD.remove(directory);
    }
  }

  private final class ChannelFile implements File {
    private final FileChannel channel;

    ChannelFile(FileChannel channel) {
      this.channel = channel;
    }

    @Override
    public void read(ByteBuffer into, long offset) throws IOException {
      long start = offset - into.position();
      while (into.hasRemaining()) {
        if (channel.read(into, start + into.position()) < 0) {
          throw new EOFException("A file in " + directory + " has been cut short");
        }
      }
    }

    @Override
    public void write(ByteBuffer from, long offset) throws IOException {
      long start = offset - from.position();
      while (from.hasRemaining()) {
        channel.write(from, start + from.position());
      }
    }

    @Override
    public void sync() throws IOException {
      channel.force(false);
    }

    @Override
    public long size() throws IOException {
      return channel.size();
    }

    @Override
    public void close() throws IOException {
      channels.remove(channel);
      channel.close();
    }
  }
}
