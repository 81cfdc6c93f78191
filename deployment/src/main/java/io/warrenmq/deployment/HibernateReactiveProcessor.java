package io.warrenmq.deployment;

import static io.warrenmq.runtime.transaction.ReactiveConnection.IMPLEMENTATION;
import static java.util.stream.Collectors.toSet;

import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.builditem.BytecodeTransformerBuildItem;
import io.quarkus.gizmo.ClassTransformer;
import io.quarkus.gizmo.FieldDescriptor;
import io.quarkus.gizmo.MethodCreator;
import io.quarkus.gizmo.MethodDescriptor;
import io.warrenmq.runtime.transaction.ReactiveConnection;
import io.warrenmq.runtime.transaction.ReactiveTransactions;
import jakarta.enterprise.inject.spi.DeploymentException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.objectweb.asm.ClassVisitor;

/** Makes Hibernate Reactive's connection class a {@link ReactiveConnection}. */
class HibernateReactiveProcessor {
  private static final List<String> STEPS = List.of("Begin", "Commit", "Rollback");

  /** By name, since the class cannot be loaded without the Vert.x SQL client. */
  private static final String TRANSACTION = "io.warrenmq.runtime.transaction.ReactiveTransaction";

  @BuildStep
  void followTransactions(
      Capabilities capabilities,
      BuildProducer<AdditionalBeanBuildItem> beans,
      BuildProducer<BytecodeTransformerBuildItem> transformers) {
    if (capabilities.isPresent(Capability.HIBERNATE_REACTIVE)) {
      requireKnownMethods(IMPLEMENTATION);
      beans.produce(new AdditionalBeanBuildItem(ReactiveTransactions.class));
      transformers.produce(
          new BytecodeTransformerBuildItem(IMPLEMENTATION, (name, next) -> transform(next)));
    }
  }

  /** Also refuses any extra method that begins or ends a transaction, which would bypass Warren. */
  static void requireKnownMethods(String connectionClass) {
    Class<?> connection;
    try {
      connection =
          Class.forName(connectionClass, false, Thread.currentThread().getContextClassLoader());
    } catch (ClassNotFoundException e) {
      throw unsupported(connectionClass + " is missing");
    }
    Set<String> expected = STEPS.stream().map(step -> methodOf(step) + "()").collect(toSet());
    Set<String> found =
        Stream.of(connection.getMethods())
            .filter(method -> method.getName().matches("(begin|commit|rollback).*"))
            .map(method -> describe(method, connection))
            .collect(toSet());
    if (!found.equals(expected)) {
      throw unsupported(connectionClass + " has " + found + " in place of " + expected);
    }
  }

  private static String describe(Method method, Class<?> connection) {
    boolean replaceable =
        method.getDeclaringClass() == connection
            && method.getParameterCount() == 0
            && method.getReturnType() == CompletionStage.class;
    return replaceable ? method.getName() + "()" : method.toString();
  }

  private static DeploymentException unsupported(String cause) {
    return new DeploymentException(
        "Warren cannot make sends follow the transactions of this version of Hibernate Reactive: "
            + cause
            + ". Use the Quarkus version that Warren was built for, or a newer Warren");
  }

  private static String methodOf(String step) {
    return step.toLowerCase(Locale.ROOT) + "Transaction";
  }

  private static ClassVisitor transform(ClassVisitor next) {
    ClassTransformer connection = new ClassTransformer(IMPLEMENTATION);
    connection.addInterface(ReactiveConnection.class);
    for (String step : STEPS) {
      connection.modifyMethod(methodOf(step), CompletionStage.class).rename("original" + step);
      MethodCreator method = connection.addMethod(methodOf(step), CompletionStage.class);
      MethodDescriptor replacement =
          MethodDescriptor.ofMethod(
              ReactiveConnection.class, "warren" + step, CompletionStage.class);
      method.returnValue(method.invokeInterfaceMethod(replacement, method.getThis()));
    }
    addTransactionProperty(connection);
    return connection.applyTo(next);
  }

  private static void addTransactionProperty(ClassTransformer connection) {
    FieldDescriptor field =
        connection
            .addField("warrenTransaction", TRANSACTION)
            .setModifiers(Modifier.PRIVATE | Modifier.VOLATILE)
            .getFieldDescriptor();
    MethodCreator getter = connection.addMethod("getWarrenTransaction", TRANSACTION);
    getter.returnValue(getter.readInstanceField(field, getter.getThis()));
    MethodCreator setter = connection.addMethod("setWarrenTransaction", void.class, TRANSACTION);
    setter.writeInstanceField(field, setter.getThis(), setter.getMethodParam(0));
    setter.returnVoid();
  }
}
