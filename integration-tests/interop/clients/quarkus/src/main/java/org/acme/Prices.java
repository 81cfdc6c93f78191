package org.acme;

import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.annotations.QuarkusMain;
import io.smallrye.reactive.messaging.MutinyEmitter;
import jakarta.inject.Inject;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;

/** Sends a good price and a bad one, and prints where each ends. */
@QuarkusMain
public class Prices implements QuarkusApplication {
  private final BlockingQueue<String> accepted = new LinkedBlockingQueue<>();
  private final BlockingQueue<String> refused = new LinkedBlockingQueue<>();

  @Inject
  @Channel("prices-out")
  MutinyEmitter<String> prices;

  @Incoming("prices")
  void accept(String price) {
    accepted.add(Integer.valueOf(price).toString());
  }

  @Incoming("refused")
  void refuse(String price) {
    refused.add(price);
  }

  @Override
  public int run(String... arguments) throws InterruptedException {
    // The connector binds its queue in the background, and until then a price is not routed.
    String first;
    do {
      prices.sendAndAwait("42");
      first = accepted.poll(200, TimeUnit.MILLISECONDS);
    } while (first == null);
    prices.sendAndAwait("priceless");
    System.out.println("accepted=" + first + " refused=" + refused.take());
    return 0;
  }
}
