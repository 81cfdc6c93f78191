package io.warrenmq.faults;

import io.quarkus.arc.lookup.LookupIfProperty;
import io.smallrye.reactive.messaging.IncomingInterceptor;
import io.smallrye.reactive.messaging.MessageConverter;
import io.smallrye.reactive.messaging.OutgoingInterceptor;
import io.warrenmq.faults.Fault.Site;
import io.warrenmq.harness.Report;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.lang.reflect.Type;
import org.eclipse.microprofile.reactive.messaging.Message;

/** The converter and the interceptors of every channel, for the seeded workload only. */
@Singleton
@LookupIfProperty(name = "faults.hooks", stringValue = "true")
public class Hooks implements MessageConverter, IncomingInterceptor {
  @Inject Injector injector;

  @Override
  public boolean canConvert(Message<?> message, Type target) {
    return target.equals(Job.class) && message.getPayload() instanceof byte[];
  }

  @Override
  public Message<?> convert(Message<?> message, Type target) {
    Job job = Job.of(message.getPayload());
    Report.event("delivered", job.id());
    injector.at(Site.CONVERTER, job);
    return message.withPayload(job);
  }

  @Override
  public Message<?> afterMessageReceive(Message<?> message) {
    injector.at(Site.RECEIVE_INTERCEPTOR, Job.of(message.getPayload()));
    return message;
  }

  @Override
  public void onMessageAck(Message<?> message) {
    injector.at(Site.ACK_INTERCEPTOR, Job.of(message.getPayload()));
  }

  @Override
  public void onMessageNack(Message<?> message, Throwable failure) {
    injector.at(Site.NACK_INTERCEPTOR, Job.of(message.getPayload()));
  }

  @Override
  public int getPriority() {
    return MessageConverter.super.getPriority();
  }

  /** Apart, since the two kinds of interceptor name their methods alike. */
  @Singleton
  @LookupIfProperty(name = "faults.hooks", stringValue = "true")
  public static class OnSend implements OutgoingInterceptor {
    @Inject Injector injector;

    @Override
    public Message<?> beforeMessageSend(Message<?> message) {
      Job job = Job.of(message.getPayload());
      injector.at(job.isOutput() ? Site.OUTPUT_INTERCEPTOR : Site.SEND_INTERCEPTOR, job);
      return message;
    }

    @Override
    public void onMessageAck(Message<?> message) {
      injector.at(Site.SENT_INTERCEPTOR, Job.of(message.getPayload()));
    }

    @Override
    public void onMessageNack(Message<?> message, Throwable failure) {
      injector.at(Site.SENT_INTERCEPTOR, Job.of(message.getPayload()));
    }
  }
}
