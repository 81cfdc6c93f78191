package io.warrenmq.tck;

import io.smallrye.mutiny.Multi;
import java.io.IOException;
import java.util.concurrent.Flow;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.reactivestreams.tck.flow.FlowPublisherVerification;
import org.testng.annotations.AfterClass;

/**
 * A queue has no end, so the TCK skips the rules that need one. {@link BoundedSourceTest} has them.
 */
public class SourceTest extends FlowPublisherVerification<Message<?>> {
  /** A cancelled consumer waits a second for the acks of what it has handed out. */
  private static final long RELEASE_MILLIS = 3500;

  private final Rig rig = new Rig();

  public SourceTest() throws IOException {
    super(Rig.environment(), RELEASE_MILLIS);
  }

  @AfterClass
  public void stop() {
    rig.close();
  }

  @Override
  public Multi<Message<?>> createFlowPublisher(long elements) {
    return rig.source(elements);
  }

  /** There is none: no failure ends a channel. */
  @Override
  public Flow.Publisher<Message<?>> createFailedFlowPublisher() {
    return null;
  }

  @Override
  public long maxElementsFromPublisher() {
    return publisherUnableToSignalOnComplete();
  }
}
