package io.warrenmq.tck;

import io.smallrye.mutiny.Multi;
import java.io.IOException;
import org.eclipse.microprofile.reactive.messaging.Message;

/** The source as an application reads it that takes only so many messages. */
public class BoundedSourceTest extends SourceTest {
  public BoundedSourceTest() throws IOException {}

  @Override
  public Multi<Message<?>> createFlowPublisher(long elements) {
    return super.createFlowPublisher(elements).select().first(elements);
  }

  @Override
  public long maxElementsFromPublisher() {
    return Long.MAX_VALUE - 1;
  }
}
