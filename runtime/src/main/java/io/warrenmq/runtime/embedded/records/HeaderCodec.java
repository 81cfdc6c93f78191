package io.warrenmq.runtime.embedded.records;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Headers as a count and then, for each, its name, a letter for its type, and its value. */
final class HeaderCodec {
  private static final int MAX_DEPTH = 16;

  private HeaderCodec() {}

  static void write(RecordOutput out, Map<?, ?> headers) {
    out.putCount(headers.size());
    headers.forEach((name, value) -> writeValue(out.putText((String) name), value));
  }

  private static void writeValue(RecordOutput out, Object value) {
    if (value instanceof String text) {
      out.putByte('S').putText(text);
    } else if (value instanceof Boolean flag) {
      out.putByte('t').putFlag(flag);
    } else if (value instanceof Byte number) {
      out.putByte('b').putByte(number);
    } else if (value instanceof Short number) {
      out.putByte('s').putInt(number);
    } else if (value instanceof Integer number) {
      out.putByte('i').putInt(number);
    } else if (value instanceof Long number) {
      out.putByte('l').putLong(number);
    } else if (value instanceof Float number) {
      out.putByte('f').putInt(Float.floatToRawIntBits(number));
    } else if (value instanceof Double number) {
      out.putByte('d').putLong(Double.doubleToRawLongBits(number));
    } else if (value instanceof BigDecimal number) {
      out.putByte('D').putBytes(number.unscaledValue().toByteArray()).putInt(number.scale());
    } else if (value instanceof Instant time) {
      out.putByte('T').putLong(time.getEpochSecond()).putInt(time.getNano());
    } else if (value instanceof UUID id) {
      out.putByte('U').putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits());
    } else if (value instanceof byte[] bytes) {
      out.putByte('x').putBytes(bytes);
    } else if (value instanceof List<?> list) {
      out.putByte('A').putCount(list.size());
      list.forEach(item -> writeValue(out, item));
    } else {
      write(out.putByte('F'), (Map<?, ?>) value);
    }
  }

  static Map<String, Object> read(ByteBuffer in) {
    return readMap(in, 0);
  }

  private static Map<String, Object> readMap(ByteBuffer in, int depth) {
    Map<String, Object> map = new LinkedHashMap<>();
    for (int left = RecordInput.length(in); left > 0; left--) {
      map.put(RecordInput.text(in), readValue(in, depth));
    }
    return map;
  }

  private static List<Object> readList(ByteBuffer in, int depth) {
    List<Object> list = new ArrayList<>();
    for (int left = RecordInput.length(in); left > 0; left--) {
      list.add(readValue(in, depth));
    }
    return list;
  }

  private static Object readValue(ByteBuffer in, int depth) {
    if (depth > MAX_DEPTH) {
      throw RecordInput.malformed("headers nested too deep");
    }
    byte type = in.get();
    return switch (type) {
      case 'S' -> RecordInput.text(in);
      case 't' -> RecordInput.flag(in);
      case 'b' -> in.get();
      case 's' -> (short) in.getInt();
      case 'i' -> in.getInt();
      case 'l' -> in.getLong();
      case 'f' -> in.getFloat();
      case 'd' -> in.getDouble();
      case 'D' -> new BigDecimal(new BigInteger(RecordInput.bytes(in)), in.getInt());
      case 'T' -> Instant.ofEpochSecond(in.getLong(), in.getInt());
      case 'U' -> new UUID(in.getLong(), in.getLong());
      case 'x' -> RecordInput.bytes(in);
      case 'A' -> readList(in, depth + 1);
      case 'F' -> readMap(in, depth + 1);
      default -> throw RecordInput.malformed("the unknown header type " + type);
    };
  }
}
