package io.warrenmq.deployment;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.quarkus.deployment.IsProduction;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.Produce;
import io.quarkus.deployment.pkg.builditem.ArtifactResultBuildItem;
import io.quarkus.kubernetes.spi.GeneratedKubernetesResourceBuildItem;
import io.quarkus.kubernetes.spi.KubernetesDeploymentTargetBuildItem;
import io.quarkus.kubernetes.spi.KubernetesResourceMetadataBuildItem;
import io.quarkus.runtime.configuration.ConfigurationException;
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
      List<BackendUsedBuildItem> used,
      List<KubernetesDeploymentTargetBuildItem> targets,
      List<KubernetesResourceMetadataBuildItem> workloads,
      List<GeneratedKubernetesResourceBuildItem> manifests)
      throws IOException {
    if (used.isEmpty()) {
      return;
    }
    for (String target : chosen(targets)) {
      for (var manifest : manifests) {
        if (manifest.getName().equals(target + ".json")) {
          // A sequence of JSON objects, which may include other workloads than the application's.
          new ObjectMapper()
                  .readerFor(JsonNode.class)
                  .<JsonNode>readValues(manifest.getContent())
                  .readAll()
                  .stream()
                  .filter(resource -> workloads.stream().anyMatch(app -> describes(app, resource)))
                  .forEach(resource -> check(target, resource));
        }
      }
    }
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
