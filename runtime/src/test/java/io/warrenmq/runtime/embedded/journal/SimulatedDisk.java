package io.warrenmq.runtime.embedded.journal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.warrenmq.runtime.embedded.journal.disk.Disk;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.random.RandomGenerator;

/**
 * A directory in memory that keeps no promise beyond those of {@link Disk}. At a power loss each
 * sector of each unsynced write, and each unsynced name, may or may not have reached the platter.
 */
public final class SimulatedDisk implements Disk {
  private static final int SECTOR = 512;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Write(int offset, byte[] bytes) {}

  /** A null name is a deletion. */
  private record Naming(Inode inode, String name) {}

  private final RandomGenerator random;
  private final TreeMap<String, Inode> names = new TreeMap<>();
  private final TreeMap<String, Inode> safeNames = new TreeMap<>();
  private final List<Naming> unsyncedNames = new ArrayList<>();
  private long capacity = Long.MAX_VALUE;
  private long changesToCrash = Long.MAX_VALUE;
  private long syncsToFailure = Long.MAX_VALUE;
  private boolean down;
  private boolean syncFailed;
  private boolean copyOnWrite;
  private boolean fillsAtNextWrite;

  public SimulatedDisk(RandomGenerator random) {
    this.random = random;
  }

  /** The process dies in the middle of a later write, sync or naming. */
  public void crashAfter(long changes) {
    changesToCrash = changes;
  }

  /** A later sync fails. What it did not write still reads back, and looks clean. */
  public void failSyncAfter(long syncs) {
    syncsToFailure = syncs;
  }

  public boolean isDown() {
    return down;
  }

  public boolean hasFailedASync() {
    return syncFailed;
  }

  /** Files can grow by this much in all, and by what is freed. */
  public void leaveFree(long bytes) {
    capacity = usedBytes() + bytes;
  }

  /**
   * Every write needs free space for all of its bytes, and zeros take none. So a file that was
   * filled with zeros reserves nothing, as on ZFS or Btrfs with compression.
   */
  public void copyOnWrite() {
    copyOnWrite = true;
  }

  @Override
  public boolean isCopyOnWrite() {
    return copyOnWrite;
  }

  @Override
  public boolean isGone(String name) {
    return !names.containsKey(name);
  }

  /** Another program takes all that is free, after the writer has last looked. */
  public void fillAtNextWrite() {
    fillsAtNextWrite = true;
  }

  public void enlarge() {
    capacity = Long.MAX_VALUE;
  }

  public long usedBytes() {
    long bytes = 0;
    for (Inode inode : names.values()) {
      bytes += copyOnWrite ? inode.dataEnd : inode.cached.length;
    }
    return bytes;
  }

  /** A new process starts, and finds the page cache as the last one left it. */
  public void restartProcess() {
    down = false;
    syncFailed = false;
    changesToCrash = Long.MAX_VALUE;
    syncsToFailure = Long.MAX_VALUE;
  }

  public void losePower() {
    double kept = random.nextInt(5) / 4.0;
    for (Naming naming : unsyncedNames) {
      if (random.nextDouble() < kept) {
        apply(naming, safeNames);
      }
    }
    unsyncedNames.clear();
    names.clear();
    names.putAll(safeNames);
    for (Inode inode : names.values()) {
      inode.flushSome(kept);
      inode.cached = inode.safe.clone();
    }
    restartProcess();
  }

  /** Another disk, on which all that this one shows is safe. */
  public SimulatedDisk copy() {
    SimulatedDisk copy = new SimulatedDisk(random);
    names.forEach((name, inode) -> copy.put(name, inode.cached));
    return copy;
  }

  public byte[] content(String name) {
    return names.get(name).cached.clone();
  }

  /** Sets a file's content behind the back of whoever has it open. */
  public void put(String name, byte[] content) {
    Inode inode = names.computeIfAbsent(name, unused -> new Inode());
    inode.cached = content.clone();
    inode.safe = content.clone();
    inode.unsynced.clear();
    safeNames.put(name, inode);
  }

  /** Flips a bit of the first stored copy of this text, and returns the file that holds it. */
  public String damage(String text) {
    for (String file : list()) {
      byte[] bytes = content(file);
      int at = new String(bytes, ISO_8859_1).indexOf(text);
      if (at >= 0 && file.endsWith(".log")) {
        bytes[at] ^= 1;
        put(file, bytes);
        return file;
      }
    }
    throw new AssertionError("No file holds " + text);
  }

  @Override
  public List<String> list() {
    return List.copyOf(names.keySet());
  }

  @Override
  public File open(String name) throws IOException {
    if (!names.containsKey(name)) {
      name(new Inode(), name);
    }
    return new Handle(names.get(name));
  }

  @Override
  public void rename(String from, String to) throws IOException {
    name(requireNonNull(names.get(from), from), to);
  }

  @Override
  public void delete(String name) throws IOException {
    if (names.containsKey(name)) {
      name(names.get(name), null);
    }
  }

  private void name(Inode inode, String name) throws IOException {
    beginChange();
    Naming naming = new Naming(inode, name);
    apply(naming, names);
    unsyncedNames.add(naming);
  }

  private static void apply(Naming naming, Map<String, Inode> directory) {
    directory.values().remove(naming.inode());
    if (naming.name() != null) {
      directory.put(naming.name(), naming.inode());
    }
  }

  @Override
  public void syncDirectory() throws IOException {
    beginChange();
    if (syncsToFailure-- == 0) {
      throw syncFailure();
    }
    unsyncedNames.forEach(naming -> apply(naming, safeNames));
    unsyncedNames.clear();
  }

  private IOException syncFailure() {
    syncFailed = true;
    return new IOException("Input/output error");
  }

  private void beginChange() throws IOException {
    down |= changesToCrash-- == 0;
    if (down) {
      throw new IOException("The process is dead");
    }
  }

  @Override
  public long usableBytes() {
    return Math.max(0, capacity - usedBytes());
  }

  @Override
  public String describe(String name) {
    return "/simulated/" + name;
  }

  @Override
  public void close() {}

  private static byte[] overwritten(byte[] file, Write write, int from, int to) {
    int end = write.offset() + to;
    byte[] grown = end > file.length ? Arrays.copyOf(file, end) : file;
    System.arraycopy(write.bytes(), from, grown, write.offset() + from, to - from);
    return grown;
  }

  private static final class Handle implements File {
    private Inode inode;

    Handle(Inode inode) {
      this.inode = inode;
    }

    private Inode inode() throws IOException {
      if (inode == null) {
        throw new ClosedChannelException();
      }
      return inode;
    }

    @Override
    public void read(ByteBuffer into, long offset) throws IOException {
      inode().read(into, offset);
    }

    @Override
    public void write(ByteBuffer from, long offset) throws IOException {
      inode().write(from, offset);
    }

    @Override
    public void sync() throws IOException {
      inode().sync();
    }

    @Override
    public long size() throws IOException {
      return inode().cached.length;
    }

    @Override
    public void close() {
      inode = null;
    }
  }

  private final class Inode {
    private final List<Write> unsynced = new ArrayList<>();
    private byte[] cached = {};
    private byte[] safe = {};

    /** The file holds only zeros from here on. */
    private long dataEnd;

    void read(ByteBuffer into, long offset) throws IOException {
      if (offset + into.remaining() > cached.length) {
        throw new EOFException("A read past the end");
      }
      into.put(cached, (int) offset, into.remaining());
    }

    void write(ByteBuffer from, long offset) throws IOException {
      if (fillsAtNextWrite) {
        fillsAtNextWrite = false;
        leaveFree(0);
      }
      long needed = copyOnWrite ? from.remaining() : offset + from.remaining() - cached.length;
      if (needed > 0 && needed > usableBytes()) {
        throw new IOException("No space left on device");
      }
      if (copyOnWrite && !from.equals(ByteBuffer.allocate(from.remaining()))) {
        dataEnd = Math.max(dataEnd, offset + from.remaining());
      }
      if (!down) {
        int length = from.remaining();
        Write write =
            new Write(
                (int) offset, new byte[changesToCrash == 0 ? random.nextInt(length + 1) : length]);
        from.get(write.bytes());
        cached = overwritten(cached, write, 0, write.bytes().length);
        unsynced.add(write);
      }
      beginChange();
    }

    void sync() throws IOException {
      beginChange();
      // A spare that cannot be written counts as a full disk, which has its own switch.
      if (!isUnfinished() && syncsToFailure-- == 0) {
        flushSome(random.nextInt(2) / 2.0);
        throw syncFailure();
      }
      flushSome(1);
    }

    private boolean isUnfinished() {
      return names.entrySet().stream()
          .anyMatch(
              file -> file.getValue() == this && file.getKey().endsWith(SpareSegments.UNFINISHED));
    }

    /** Each sector is written with that probability, and else is lost or torn. */
    void flushSome(double kept) {
      for (Write write : unsynced) {
        int length = write.bytes().length;
        for (int from = 0, to; from < length; from = to) {
          to =
              kept == 1
                  ? length
                  : Math.min(length, from + SECTOR - (write.offset() + from) % SECTOR);
          if (kept == 1 || random.nextDouble() < kept) {
            safe = overwritten(safe, write, from, to);
          } else if (kept > 0 && random.nextBoolean()) {
            safe = overwritten(safe, write, from, random.nextInt(from, to));
          }
        }
      }
      unsynced.clear();
    }
  }
}
