package io.warrenmq.deployment.channels;

import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.warrenmq.runtime.connector.ConnectorBeans;

/** Adds the connector's beans. */
class ConnectorBeansProcessor {
  @BuildStep
  AdditionalBeanBuildItem beans() {
    return new AdditionalBeanBuildItem(ConnectorBeans.class);
  }

  @BuildStep
  void transactions(Capabilities capabilities, BuildProducer<AdditionalBeanBuildItem> beans) {
    if (capabilities.isPresent(Capability.TRANSACTIONS)) {
      // By name, since the class cannot be loaded without JTA.
      beans.produce(new AdditionalBeanBuildItem("io.warrenmq.runtime.connector.JtaTransactions"));
    }
  }
}
