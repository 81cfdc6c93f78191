package io.warrenmq.deployment;

import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.builditem.ExtensionSslNativeSupportBuildItem;
import io.quarkus.deployment.builditem.nativeimage.RuntimeInitializedClassBuildItem;
import io.quarkus.deployment.builditem.nativeimage.RuntimeInitializedPackageBuildItem;
import java.util.List;

/**
 * Keeps the build machine's state out of a native image, whose classes Quarkus otherwise
 * initialises as it builds. Payloads and handlers are registered with the channels.
 */
class NativeImageProcessor {
  /**
   * Their static fields hold direct buffers, shares of the heap, clocks and executors. Whole
   * packages, since a constant of one class is often made from another's.
   */
  static final List<String> RUN_TIME_PACKAGES =
      List.of(
          "io.warrenmq.runtime.embedded",
          "io.warrenmq.runtime.listener",
          "io.warrenmq.runtime.rabbitmq");

  /** Its static field holds the broker's clock for dev mode. */
  static final String RUN_TIME_CLASS = "io.warrenmq.runtime.WarrenBeans";

  @BuildStep
  List<RuntimeInitializedPackageBuildItem> packages() {
    return RUN_TIME_PACKAGES.stream().map(RuntimeInitializedPackageBuildItem::new).toList();
  }

  @BuildStep
  RuntimeInitializedClassBuildItem beans() {
    return new RuntimeInitializedClassBuildItem(RUN_TIME_CLASS);
  }

  /** For {@code amqps} and the listeners, which are chosen at run time. */
  @BuildStep
  ExtensionSslNativeSupportBuildItem tls() {
    return new ExtensionSslNativeSupportBuildItem("warren");
  }
}
