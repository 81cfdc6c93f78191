package io.warrenmq.it.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The packaged example, with only its settings changed. */
class ExampleIT extends BackendFixture {
  private static final Pattern ADDRESS = Pattern.compile("Listening on: (http://\\S+)");

  private final HttpClient client = HttpClient.newHttpClient();
  private String address;

  @Test
  void theShopTimesOutRetriesBroadcastsAndPacks() throws Exception {
    try (var shop =
        new Instance(
            Path.of("../example"),
            List.of(
                ".backend=rabbitmq",
                ".rabbitmq.uris=" + cluster.uris().get(0),
                "quarkus.http.host=127.0.0.1",
                "quarkus.http.port=0",
                "shop.payment-window=4s"))) {
      Matcher listening = await().until(() -> ADDRESS.matcher(shop.log()), Matcher::find);
      address = listening.group(1);

      call("POST", "/orders/paid");
      assertThat(call("POST", "/orders/paid/payment")).contains("PAID");
      call("POST", "/orders/unpaid");

      await()
          .untilAsserted(
              () -> {
                assertThat(call("GET", "/orders/unpaid"))
                    .contains(
                        "is CLOSED",
                        "accounting heard CLOSED",
                        "analytics heard CLOSED",
                        "mail sent");
                assertThat(call("GET", "/orders/paid"))
                    .contains("is PAID", "packed by", "mail sent on attempt");
              });
      assertThat(shop.log()).contains("mail failed on attempt 1");
      assertThat(call("GET", "/queues")).contains("order-timeouts");
    }
  }

  private String call(String method, String path) throws Exception {
    var request =
        HttpRequest.newBuilder(URI.create(address + path))
            .method(method, HttpRequest.BodyPublishers.noBody());
    return client.send(request.build(), HttpResponse.BodyHandlers.ofString()).body();
  }
}
