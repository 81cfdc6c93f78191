package io.warrenmq.runtime.listener.resp;

import io.warrenmq.runtime.listener.Connection;
import java.util.ArrayDeque;

/** The requests that one connection has sent and that have not yet started. */
final class RequestBacklog {
  private static final int MAX_BYTES = 256 << 10;

  private final Connection connection;
  private final ArrayDeque<Request> requests = new ArrayDeque<>();
  private long bytes;

  RequestBacklog(Connection connection) {
    this.connection = connection;
  }

  void add(Request request) {
    requests.add(request);
    bytes += request.memoryBytes();
  }

  Request take() {
    Request request = requests.removeFirst();
    bytes -= request.memoryBytes();
    if (request.reservedBytes() > 0) {
      connection.release(request.reservedBytes());
    }
    return request;
  }

  /** How many of the next requests, up to {@code most}, are identical to this one. */
  int repeatsOf(Request request, int most) {
    int count = 0;
    for (Request next : requests) {
      if (count == most || !next.isSameAs(request)) {
        break;
      }
      count++;
    }
    return count;
  }

  void drop(int count) {
    for (int i = 0; i < count && !isEmpty(); i++) {
      take();
    }
  }

  void clear() {
    drop(requests.size());
  }

  boolean isEmpty() {
    return requests.isEmpty();
  }

  boolean isFull() {
    return bytes >= MAX_BYTES;
  }
}
