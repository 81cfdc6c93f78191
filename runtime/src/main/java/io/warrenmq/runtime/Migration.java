package io.warrenmq.runtime;

import io.warrenmq.Feature;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.ability.MessageExport;
import io.warrenmq.runtime.backend.ability.MessageImport;
import io.warrenmq.runtime.backend.model.StoredMessage;
import io.warrenmq.runtime.support.Text;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jboss.logging.Logger;

/** Leaves no message behind in the data directory of an application that has moved to a server. */
final class Migration {
  private static final Logger LOG = Logger.getLogger("io.warrenmq");

  private final Path directory;
  private final Function<Path, Backend> openStore;
  private final String server;
  private final String settings;

  /**
   * @param server the name of the product that the application now runs on
   * @param settings the prefix of its settings
   */
  Migration(Path directory, Function<Path, Backend> openStore, String server, String settings) {
    this.directory = directory;
    this.openStore = openStore;
    this.server = server;
    this.settings = settings;
  }

  void refuseIfMessagesAreLeft() {
    try (Backend store = openStore.apply(directory)) {
      if (!exportOf(store).nextPage().join().isEmpty()) {
        throw new WarrenException(
            ("The data directory %s still holds messages, which %s would never deliver. Set"
                    + " %s.forward-stored=true to send them on, or delete the directory to give"
                    + " them up")
                .formatted(Text.quote(directory.toString()), server, settings));
      }
    }
  }

  void forwardTo(Backend target) {
    MessageImport to = target.abilities().require(MessageImport.class, "Forwarding");
    long forwarded = 0;
    long stripped = 0;
    try (Backend store = openStore.apply(directory)) {
      MessageExport from = exportOf(store);
      for (var page = from.nextPage().join(); !page.isEmpty(); page = from.nextPage().join()) {
        forward(page, to);
        forwarded += page.size();
        stripped += page.stream().filter(it -> losesKeyOrGroup(it.message(), target)).count();
      }
    }
    LOG.infof("Forwarded %d stored messages to %s; the data directory is empty", forwarded, server);
    if (stripped > 0) {
      LOG.warnf("%d of them had a key or a group, which they do not have on %s", stripped, server);
    }
  }

  private static MessageExport exportOf(Backend store) {
    return store.abilities().require(MessageExport.class, "Forwarding");
  }

  private void forward(List<MessageExport.Exported> page, MessageImport to) {
    try {
      CompletableFuture.allOf(
              page.stream()
                  .map(it -> to.adopt(it.message()).thenCompose(stored -> it.remove().get()))
                  .toArray(CompletableFuture[]::new))
          .join();
    } catch (CompletionException e) {
      String why =
          e.getCause() instanceof TimeoutException
              ? server + " did not confirm it within " + settings + ".timeout"
              : String.valueOf(e.getCause());
      throw new WarrenException(
          "A stored message of the %s was not forwarded. What is left stays in the data directory for the next start: %s"
              .formatted(page.get(0).message().destination(), why),
          e.getCause());
    }
  }

  private static boolean losesKeyOrGroup(StoredMessage message, Backend target) {
    OutgoingMetadata metadata = message.envelope().metadata();
    return (metadata.getKey().isPresent() && !target.supports(Feature.KEYS))
        || (metadata.getGroup().isPresent() && !target.supports(Feature.GROUPS));
  }
}
