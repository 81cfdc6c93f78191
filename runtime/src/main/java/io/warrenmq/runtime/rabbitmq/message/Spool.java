package io.warrenmq.runtime.rabbitmq.message;

import io.warrenmq.runtime.rabbitmq.connection.ContentHeaders;
import io.warrenmq.runtime.rabbitmq.connection.RabbitErrors;
import io.warrenmq.runtime.support.Text;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jboss.logging.Logger;

/**
 * Keeps messages in temporary files while the heap has no room for them. RabbitMQ has its own copy
 * of each, so nothing is synced and nothing is read after a restart. A file is deleted when its
 * last message is taken, so messages should be taken in the order of their writing. Any thread may
 * call it.
 */
public final class Spool {
  private static final Logger LOG = Logger.getLogger(Spool.class);
  private static final long FILE_BYTES = 32 << 20;

  private final Deque<Segment> segments = new ArrayDeque<>();

  /** Where one message is stored. */
  public record Entry(Segment segment, long offset, int headerBytes, int bodyBytes) {}

  /** One file. Not a FileChannel, which an interrupt of any of its users would close. */
  static final class Segment {
    private final Path path;
    private final RandomAccessFile file;
    private long size;
    private int messages;

    private Segment() throws IOException {
      path = Files.createTempFile("warren-spool-", null);
      try {
        file = new RandomAccessFile(path.toFile(), "rw");
      } finally {
        // Deleted while open where the system allows that, so that a killed process leaves no file.
        var unused = path.toFile().delete();
      }
    }

    private void close() {
      try {
        file.close();
        Files.deleteIfExists(path);
      } catch (IOException e) {
        LOG.debug("A spool file did not close cleanly", e);
      }
    }
  }

  public synchronized Entry write(MessageContent content) throws IOException {
    byte[] header = ContentHeaders.encode(content.properties());
    if (segments.isEmpty() || segments.getLast().size >= FILE_BYTES) {
      segments.add(new Segment());
    }
    Segment last = segments.getLast();
    Entry entry = new Entry(last, last.size, header.length, content.body().length);
    last.file.seek(last.size);
    last.file.write(header);
    last.file.write(content.body());
    last.size += header.length + content.body().length;
    last.messages++;
    return entry;
  }

  /** Reads a message, once. */
  public synchronized MessageContent take(Entry entry) throws IOException {
    Segment segment = entry.segment();
    byte[] header = new byte[entry.headerBytes()];
    byte[] body = new byte[entry.bodyBytes()];
    segment.file.seek(entry.offset());
    segment.file.readFully(header);
    segment.file.readFully(body);
    if (--segment.messages == 0) {
      segments.remove(segment);
      segment.close();
    }
    return new MessageContent(ContentHeaders.decode(header), body);
  }

  /** Drops all that has not been taken. */
  public synchronized void clear() {
    segments.forEach(Segment::close);
    segments.clear();
  }

  public static String describe(Exception failure) {
    return "the temporary directory %s cannot be written (%s)"
        .formatted(
            Text.quote(System.getProperty("java.io.tmpdir")), RabbitErrors.describe(failure));
  }
}
