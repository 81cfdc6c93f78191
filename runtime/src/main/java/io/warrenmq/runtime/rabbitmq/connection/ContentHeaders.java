package io.warrenmq.runtime.rabbitmq.connection;

import com.rabbitmq.client.AMQP.BasicProperties;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.Map;

/** A message's properties as the payload of an AMQP content header. */
public final class ContentHeaders {
  private static final String UNREADABLE = "x-warren-unreadable";

  private ContentHeaders() {}

  public static byte[] encode(BasicProperties properties) throws IOException {
    return properties.toFrame(0, 0).getPayload();
  }

  /** Skips the class id, with which the payload starts. */
  public static BasicProperties decode(byte[] header) throws IOException {
    return new BasicProperties(
        new DataInputStream(new ByteArrayInputStream(header, Short.BYTES, header.length)));
  }

  /** An empty message in place of one that the client cannot parse, or the heap cannot hold. */
  static byte[] unreadable() throws IOException {
    return encode(new BasicProperties.Builder().headers(Map.of(UNREADABLE, true)).build());
  }

  public static boolean isUnreadable(BasicProperties properties) {
    return properties.getHeaders() != null && properties.getHeaders().containsKey(UNREADABLE);
  }
}
