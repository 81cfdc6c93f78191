package io.warrenmq.runtime.transaction;

import jakarta.interceptor.InterceptorBinding;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** The build puts this on each {@code @Incoming} method that is {@code @Transactional}. */
@InterceptorBinding
@Retention(RetentionPolicy.RUNTIME)
public @interface TransactionalHandler {}
