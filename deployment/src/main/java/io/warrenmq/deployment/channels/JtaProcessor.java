package io.warrenmq.deployment.channels;

import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.AnnotationsTransformerBuildItem;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.builditem.CombinedIndexBuildItem;
import io.smallrye.reactive.messaging.annotations.Incomings;
import io.warrenmq.runtime.transaction.TransactionalHandler;
import java.util.Objects;
import java.util.stream.Stream;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.jboss.jandex.AnnotationTransformation;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;

/** Joins sends and acks to JTA's transactions, where the application has JTA. */
class JtaProcessor {
  private static final String TRANSACTIONAL = "jakarta.transaction.Transactional";

  @BuildStep
  void join(
      Capabilities capabilities,
      CombinedIndexBuildItem index,
      BuildProducer<AdditionalBeanBuildItem> beans,
      BuildProducer<AnnotationsTransformerBuildItem> transformers) {
    if (!capabilities.isPresent(Capability.TRANSACTIONS)) {
      return;
    }
    // By name, since the classes cannot be loaded without JTA.
    beans.produce(
        new AdditionalBeanBuildItem(
            "io.warrenmq.runtime.transaction.JtaTransactions",
            "io.warrenmq.runtime.transaction.TransactionalHandlerInterceptor",
            TransactionalHandler.class.getName()));
    transformers.produce(
        new AnnotationsTransformerBuildItem(
            AnnotationTransformation.forMethods()
                .whenAnyMatch(Incoming.class, Incomings.class)
                .whenMethod(method -> isTransactional(method, index.getIndex()))
                .transform(method -> method.add(TransactionalHandler.class))));
  }

  private static boolean isTransactional(MethodInfo method, IndexView index) {
    return method.hasDeclaredAnnotation(TRANSACTIONAL)
        || Stream.iterate(
                method.declaringClass(),
                Objects::nonNull,
                type -> index.getClassByName(type.superName()))
            .anyMatch(type -> type.hasDeclaredAnnotation(TRANSACTIONAL));
  }
}
