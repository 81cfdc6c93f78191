package io.warrenmq.tooling;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Calls Warren's JSON-RPC methods as the Dev UI's pages do, one at a time. */
final class DevUiSocket implements WebSocket.Listener, AutoCloseable {
  private final ObjectMapper json = new ObjectMapper();
  private final BlockingQueue<String> replies = new LinkedBlockingQueue<>();
  private final StringBuilder reply = new StringBuilder();
  private final WebSocket socket;

  DevUiSocket(int port) {
    URI uri = URI.create("ws://localhost:" + port + "/q/dev-ui/json-rpc-ws");
    socket = HttpClient.newHttpClient().newWebSocketBuilder().buildAsync(uri, this).join();
  }

  /** The answer, with its {@code value} or its {@code refusal}. */
  JsonNode ask(String method, Object... namesAndValues) throws Exception {
    Map<Object, Object> params = new HashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      params.put(namesAndValues[i], namesAndValues[i + 1]);
    }
    var request =
        Map.of("jsonrpc", "2.0", "id", 1, "method", "quarkus-warren_" + method, "params", params);
    socket.sendText(json.writeValueAsString(request), true).join();
    JsonNode response = json.readTree(replies.poll(60, TimeUnit.SECONDS));
    if (response.has("error")) {
      throw new AssertionError(response.toString());
    }
    return response.at("/result/object");
  }

  @Override
  public CompletionStage<?> onText(WebSocket from, CharSequence part, boolean last) {
    reply.append(part);
    if (last) {
      replies.add(reply.toString());
      reply.setLength(0);
    }
    return WebSocket.Listener.super.onText(from, part, last);
  }

  @Override
  public void close() {
    socket.abort();
  }
}
