package io.warrenmq.runtime.framework.smallrye;

import io.quarkus.smallrye.reactivemessaging.runtime.devmode.DevModeSupportConnectorFactory;
import jakarta.inject.Singleton;
import java.util.concurrent.Flow;
import org.eclipse.microprofile.reactive.messaging.Message;

/** In dev mode, has a message trigger a live reload, as it does with any connector. */
@Singleton
@DevModeSupportConnectorFactory
public class ReloadOnMessage {
  /** Quarkus intercepts a method of this name. */
  public Flow.Publisher<Message<?>> getPublisher(Flow.Publisher<Message<?>> messages) {
    return messages;
  }
}
