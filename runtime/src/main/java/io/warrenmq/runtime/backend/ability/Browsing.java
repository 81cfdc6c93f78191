package io.warrenmq.runtime.backend.ability;

import io.warrenmq.MessageState;
import io.warrenmq.MessageView;
import io.warrenmq.runtime.backend.model.Destination;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Shows messages without taking them. */
public interface Browsing {
  Pages browse(Destination destination, MessageState state);

  /** A browse in progress. It holds nothing, so it may be dropped at any point. */
  interface Pages {
    /** An empty page is the end. Ask for one page at a time. */
    CompletableFuture<List<MessageView>> next();
  }
}
