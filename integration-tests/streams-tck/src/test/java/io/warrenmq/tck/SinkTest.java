package io.warrenmq.tck;

import java.io.IOException;
import java.util.concurrent.Flow;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.reactivestreams.tck.flow.FlowSubscriberBlackboxVerification;
import org.testng.annotations.AfterClass;

public class SinkTest extends FlowSubscriberBlackboxVerification<Message<?>> {
  private final Rig rig = new Rig();

  public SinkTest() throws IOException {
    super(Rig.environment());
  }

  @AfterClass
  public void stop() {
    rig.close();
  }

  @Override
  public Flow.Subscriber<Message<?>> createFlowSubscriber() {
    return rig.sink();
  }

  @Override
  public Message<?> createElement(int element) {
    return Message.of(element);
  }
}
