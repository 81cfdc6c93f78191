package io.warrenmq.runtime.transaction;

import jakarta.annotation.Priority;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.concurrent.CompletableFuture;

/**
 * Reports a handler's outcome to {@link HandlerTransaction}. It runs just inside JTA's interceptor,
 * since observers and other interceptors may run transactions of their own during the same call.
 */
@Interceptor
@TransactionalHandler
@Priority(Interceptor.Priority.PLATFORM_BEFORE + 201)
public class TransactionalHandlerInterceptor {
  private final TransactionSynchronizationRegistry registry;

  TransactionalHandlerInterceptor(TransactionSynchronizationRegistry registry) {
    this.registry = registry;
  }

  @AroundInvoke
  Object watch(InvocationContext call) throws Exception {
    HandlerTransaction handler = HandlerTransaction.unwatched();
    if (handler != null) {
      Outcome outcome = new Outcome(new CompletableFuture<>());
      registry.registerInterposedSynchronization(outcome);
      handler.began(outcome.committed());
    }
    return call.proceed();
  }

  private record Outcome(CompletableFuture<Boolean> committed) implements Synchronization {
    @Override
    public void beforeCompletion() {}

    @Override
    public void afterCompletion(int status) {
      committed.complete(status == Status.STATUS_COMMITTED);
    }
  }
}
