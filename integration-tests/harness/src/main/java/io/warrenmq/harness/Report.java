package io.warrenmq.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Tells the test what happened. A line is in the pipe on return, so a kill cannot take it back. */
public final class Report {
  private static final FileOutputStream OUT = new FileOutputStream(FileDescriptor.out);

  private Report() {}

  /** It starts on a new line, since the log shares the pipe and may be in the middle of one. */
  public static synchronized void event(String kind, Object detail) {
    try {
      OUT.write(("\n@" + kind + " " + detail + "\n").getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
