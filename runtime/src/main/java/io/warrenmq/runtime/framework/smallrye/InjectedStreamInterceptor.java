package io.warrenmq.runtime.framework.smallrye;

import io.smallrye.mutiny.Multi;
import jakarta.annotation.Priority;
import jakarta.enterprise.inject.spi.InjectionPoint;
import jakarta.inject.Inject;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;

/**
 * Hands each injected stream to {@link InjectedStreams}, with the injection point and so its type.
 */
@Interceptor
@InjectedStream
@Priority(Interceptor.Priority.LIBRARY_BEFORE)
public class InjectedStreamInterceptor {
  @Inject InjectedStreams streams;

  @AroundInvoke
  Object intercept(InvocationContext call) throws Exception {
    return streams.of((InjectionPoint) call.getParameters()[0], (Multi<?>) call.proceed());
  }
}
