package io.warrenmq.deployment;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.quarkus.arc.deployment.BeanDiscoveryFinishedBuildItem;
import io.quarkus.deployment.IsProduction;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.Produce;
import io.quarkus.deployment.pkg.builditem.ArtifactResultBuildItem;
import io.quarkus.kubernetes.spi.GeneratedKubernetesResourceBuildItem;
import io.quarkus.kubernetes.spi.KubernetesDeploymentTargetBuildItem;
import io.quarkus.kubernetes.spi.KubernetesResourceMetadataBuildItem;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.warrenmq.Warren;
import io.warrenmq.deployment.channels.OwnedChannelsBuildItem;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.eclipse.microprofile.config.ConfigProvider;

/** Fails a build whose generated manifest would lose the embedded broker's messages. */
class KubernetesProcessor {
  /** Deploying waits for every artifact, so nothing reaches a cluster before this check passes. */
  @BuildStep(onlyIf = IsProduction.class)
  @Produce(ArtifactResultBuildItem.class)
  void checkManifests(
      OwnedChannelsBuildItem channels,
      BeanDiscoveryFinishedBuildItem beans,
      List<KubernetesDeploymentTargetBuildItem> targets,
      List<KubernetesResourceMetadataBuildItem> workloads,
      List<GeneratedKubernetesResourceBuildItem> manifests)
      throws IOException {
    if (!storesMessages(channels, beans)) {
      return;
    }
    for (String target : chosen(targets)) {
      for (var manifest : manifests) {
        if (manifest.getName().equals(target + ".json")) {
          // A sequence of JSON objects, which may include other workloads than the application's.
          MappingIterator<JsonNode> resources =
              new ObjectMapper().readerFor(JsonNode.class).readValues(manifest.getContent());
          for (JsonNode resource : resources.readAll()) {
            if (workloads.stream().anyMatch(app -> describes(app, resource))) {
              check(target, resource);
            }
          }
        }
      }
    }
  }

  /**
   * As far as the build can tell. An application with a listener and no channel stores some too.
   */
  private static boolean storesMessages(
      OwnedChannelsBuildItem channels, BeanDiscoveryFinishedBuildItem beans) {
    return !channels.owned().claimed().isEmpty()
        || !InjectionPoints.of(Warren.class, beans).isEmpty()
        || isOn("quarkus.warren.resp.enabled")
        || isOn("quarkus.warren.amqp.enabled");
  }

  private static boolean isOn(String key) {
    return ConfigProvider.getConfig().getOptionalValue(key, Boolean.class).orElse(false);
  }

  /** Skips the plain manifest that Quarkus writes unasked beside OpenShift's or Minikube's. */
  private static List<String> chosen(List<KubernetesDeploymentTargetBuildItem> targets) {
    return targets.stream()
        .filter(KubernetesDeploymentTargetBuildItem::isEnabled)
        .sorted(
            Comparator.comparingInt(KubernetesDeploymentTargetBuildItem::getPriority).reversed())
        .limit(setting("kubernetes.deployment-target").isPresent() ? targets.size() : 1)
        .map(KubernetesDeploymentTargetBuildItem::getName)
        .toList();
  }

  private static boolean describes(KubernetesResourceMetadataBuildItem app, JsonNode resource) {
    return resource.path("apiVersion").asText().equals(app.getGroup() + "/" + app.getVersion())
        && resource.path("kind").asText().equals(app.getKind())
        && resource.at("/metadata/name").asText().equals(app.getName());
  }

  private static void check(String target, JsonNode resource) {
    String backend = setting("warren.backend").orElse("embedded");
    List<String> errors =
        new Workload(target, resource, backend, setting("warren.directory")).errors();
    if (!errors.isEmpty()) {
      throw new ConfigurationException(
          ("Warren keeps messages on the disk of one instance, but in %s.yml the %s %s\n  - %s\n"
                  + "If the pods use RabbitMQ, set quarkus.warren.backend=rabbitmq, or"
                  + " QUARKUS_WARREN_BACKEND in the manifest")
              .formatted(
                  target,
                  resource.path("kind").asText(),
                  resource.at("/metadata/name"),
                  String.join("\n  - ", errors)));
    }
  }

  /** The build-time value. An expression that resolves only at run time counts as unset. */
  private static Optional<String> setting(String name) {
    return ConfigProvider.getConfig().getOptionalValue("quarkus." + name, String.class);
  }
}
