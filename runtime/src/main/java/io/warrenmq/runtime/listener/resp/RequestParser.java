package io.warrenmq.runtime.listener.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads arrays of bulk strings and inline commands, in pieces of any size. Each length is checked
 * when it is announced, and memory is taken only as the bytes come.
 */
final class RequestParser {
  /** The size limits of one request. */
  record Bounds(int words, int wordBytes, long totalBytes, int lineBytes) {
    static final Bounds BEFORE_LOGIN = new Bounds(16, 4 << 10, 16 << 10, 4 << 10);

    static Bounds forMessagesOf(int maxMessageBytes) {
      return new Bounds(10_000, maxMessageBytes, maxMessageBytes + (512L << 10), 64 << 10);
    }
  }

  /** The bytes of each request that need no reservation from the shared input budget. */
  private static final int UNCOUNTED_BYTES = 64 << 10;

  private static final int FIRST_PIECE = 4 << 10;
  private static final int MAX_LENGTH_LINE = 16;
  private static final byte[] EMPTY = {};

  private enum Expect {
    REQUEST,
    LENGTH,
    WORD,
    CR,
    LF
  }

  private final LongPredicate reserve;
  private Bounds bounds;
  private Expect expect = Expect.REQUEST;
  private byte[] line = new byte[MAX_LENGTH_LINE];
  private int lineLength;
  private List<byte[]> words = List.of();
  private int wordsLeft;
  private byte[] word = EMPTY;
  private int wordLength;
  private int filled;
  private long allocated;
  private long reserved;

  /** The caller releases each request's {@code reservedBytes}, which {@code reserve} granted. */
  RequestParser(Bounds bounds, LongPredicate reserve) {
    this.bounds = bounds;
    this.reserve = reserve;
  }

  void setBounds(Bounds bounds) {
    this.bounds = bounds;
  }

  /** The next request, or null once all of the input is consumed. */
  @Nullable Request next(ByteBuf in) throws ProtocolError {
    while (in.isReadable()) {
      switch (expect) {
        case REQUEST -> {
          Request inline = readLine(in) ? startRequest() : null;
          if (inline != null) {
            return inline;
          }
        }
        case LENGTH -> {
          if (readLine(in)) {
            startWord();
          }
        }
        case WORD -> fillWord(in);
        case CR -> skip(in, '\r', Expect.LF);
        case LF -> {
          skip(in, '\n', wordsLeft == 0 ? Expect.REQUEST : Expect.LENGTH);
          if (wordsLeft == 0) {
            return endRequest();
          }
        }
      }
    }
    return null;
  }

  /** Whether the line is whole. Its end, LF or CR LF, is left off. */
  private boolean readLine(ByteBuf in) throws ProtocolError {
    while (in.isReadable()) {
      byte next = in.readByte();
      if (next == '\n') {
        lineLength -= lineLength > 0 && line[lineLength - 1] == '\r' ? 1 : 0;
        return true;
      }
      if (next >= 0 && next < ' ' && next != '\r' && next != '\t') {
        throw new ProtocolError(
            "byte 0x%02x outside a bulk string; is the client using TLS or another protocol?"
                .formatted(next));
      }
      if (lineLength == line.length) {
        growLine();
      }
      line[lineLength++] = next;
    }
    return false;
  }

  private void growLine() throws ProtocolError {
    if (expect == Expect.LENGTH || line[0] == '*') {
      throw new ProtocolError("invalid length");
    }
    if (lineLength >= bounds.lineBytes()) {
      throw new ProtocolError("an inline command may have %d bytes".formatted(bounds.lineBytes()));
    }
    line = Arrays.copyOf(line, Math.min(lineLength * 4, bounds.lineBytes()));
  }

  /** Returns an inline command, or null if an array begins. Skips empty lines and arrays. */
  private @Nullable Request startRequest() throws ProtocolError {
    if (lineLength > 0 && line[0] == '*') {
      long count = takeLength();
      if (count > bounds.words()) {
        throw new ProtocolError("a command may have %d arguments".formatted(bounds.words()));
      }
      wordsLeft = (int) count;
      words = new ArrayList<>(Math.min(wordsLeft, 8));
      expect = count == 0 ? Expect.REQUEST : Expect.LENGTH;
      return null;
    }
    List<byte[]> inline = InlineCommand.split(new String(line, 0, lineLength, ISO_8859_1));
    line = new byte[MAX_LENGTH_LINE];
    lineLength = 0;
    return inline.isEmpty() ? null : new Request(inline, 0);
  }

  private void startWord() throws ProtocolError {
    if (lineLength == 0 || line[0] != '$') {
      throw new ProtocolError("expected '$', since a command is an array of bulk strings");
    }
    long length = takeLength();
    if (length > bounds.wordBytes() || allocated + length > bounds.totalBytes()) {
      throw new ProtocolError(
          bounds.equals(Bounds.BEFORE_LOGIN)
              ? "a command that large needs AUTH first"
              : "a command of %d bytes is too large; quarkus.warren.max-message-size is %d"
                  .formatted(allocated + length, bounds.wordBytes()));
    }
    wordLength = (int) length;
    filled = 0;
    expect = Expect.WORD;
  }

  private long takeLength() throws ProtocolError {
    long length = 0;
    boolean valid = lineLength > 1;
    for (int i = 1; i < lineLength; i++) {
      valid &= line[i] >= '0' && line[i] <= '9';
      length = length * 10 + line[i] - '0';
    }
    lineLength = 0;
    if (!valid) {
      throw new ProtocolError("invalid length");
    }
    return length;
  }

  private void fillWord(ByteBuf in) throws ProtocolError {
    int count = Math.min(in.readableBytes(), wordLength - filled);
    if (filled + count > word.length) {
      long wanted = Math.max(FIRST_PIECE, 2L * (filled + count));
      growWord((int) Math.min(wordLength, wanted));
    }
    in.readBytes(word, filled, count);
    filled += count;
    if (filled == wordLength) {
      words.add(word);
      word = EMPTY;
      wordsLeft--;
      expect = Expect.CR;
    }
  }

  private void growWord(int capacity) throws ProtocolError {
    allocated += capacity - word.length;
    long needed = allocated - UNCOUNTED_BYTES - reserved;
    if (needed > 0) {
      if (!reserve.test(needed)) {
        throw new ProtocolError("too many large commands are arriving at once; try again");
      }
      reserved += needed;
    }
    word = Arrays.copyOf(word, capacity);
  }

  private void skip(ByteBuf in, char wanted, Expect then) throws ProtocolError {
    if (in.readByte() != wanted) {
      throw new ProtocolError("a bulk string is not as long as announced; lengths count bytes");
    }
    expect = then;
  }

  private Request endRequest() {
    Request request = new Request(words, reserved);
    words = List.of();
    allocated = 0;
    reserved = 0;
    return request;
  }
}
