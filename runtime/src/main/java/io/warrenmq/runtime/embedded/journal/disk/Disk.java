package io.warrenmq.runtime.embedded.journal.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/** One directory of files. Nothing is safe from a power loss until it has been synced. */
public interface Disk extends Closeable {
  List<String> list() throws IOException;

  /** Creates the file if need be. */
  File open(String name) throws IOException;

  /** Atomic. An open file stays open. */
  void rename(String from, String to) throws IOException;

  void delete(String name) throws IOException;

  /** Makes creations, renames and deletions durable. */
  void syncDirectory() throws IOException;

  long usableBytes();

  /** Whether even an overwrite needs free space, so that a file of zeros reserves none. */
  boolean isCopyOnWrite();

  /** Whether the file, or the directory that was opened, is certainly no longer at its path. */
  boolean isGone(String name);

  /** The file's name as error messages show it. */
  String describe(String name);

  /** Any thread may call it. */
  interface File extends Closeable {
    /** Fills what remains of the buffer, or throws. */
    void read(ByteBuffer into, long offset) throws IOException;

    /** Writes what remains of the buffer, or throws. */
    void write(ByteBuffer from, long offset) throws IOException;

    void sync() throws IOException;

    long size() throws IOException;
  }
}
