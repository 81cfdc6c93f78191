package io.warrenmq.deployment;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The Kubernetes resource that runs the application.
 *
 * @param target the deployment target, such as {@code kubernetes} or {@code openshift}
 * @param configuredBackend {@code quarkus.warren.backend}, as the build sees it
 * @param configuredDirectory {@code quarkus.warren.directory}, as the build sees it
 */
record Workload(
    String target,
    JsonNode resource,
    String configuredBackend,
    Optional<String> configuredDirectory) {
  private static final List<String> EPHEMERAL_VOLUMES =
      List.of("emptyDir", "ephemeral", "configMap", "secret", "projected", "downwardAPI", "image");

  /** What would lose messages or have two pods open one store, each with its fix. */
  List<String> errors() {
    if (!isEmbedded()) {
      return List.of();
    }
    List<JsonNode> persistent = mounts().filter(this::isPersistent).toList();
    if (persistent.isEmpty()) {
      return Stream.concat(
              Stream.of(
                  ("mounts no persistent volume: set %s and %s, and point quarkus.warren.directory"
                          + " at that path")
                      .formatted(key("pvc-volumes.warren.claim-name"), key("mounts.warren.path"))),
              sharingErrors(false))
          .toList();
    }
    Optional<String> directory = directory();
    Optional<JsonNode> dataMount = directory.flatMap(this::mountOf);
    if (directory.isPresent() && !dataMount.map(this::isPersistent).orElse(false)) {
      return List.of(
          "has no persistent volume at quarkus.warren.directory, which is '%s': point it at '%s'"
              .formatted(directory.get(), persistent.get(0).path("mountPath").asText()));
    }
    return sharingErrors(
            dataMount.map(List::of).orElse(persistent).stream().anyMatch(this::isClaimedByEachPod))
        .toList();
  }

  private Stream<String> sharingErrors(boolean volumeForEachPod) {
    List<String> errors = new ArrayList<>();
    String kind = resource.path("kind").asText();
    int replicas = resource.at("/spec/replicas").asInt(1);
    if (replicas > 1 && !volumeForEachPod) {
      errors.add(
          ("has %d replicas, which would share one store: set %s=1, or use"
                  + " a StatefulSet with volumeClaimTemplates")
              .formatted(replicas, key("replicas")));
    }
    if (kind.startsWith("Deployment")
        && !resource.at("/spec/strategy/type").asText().equals("Recreate")) {
      errors.add(
          "has a rolling update, in which the new pod would wait for the old one's store: set "
              + stopBeforeStart());
    }
    if (kind.equals("Service")) {
      errors.add(
          "is scaled and rolled by Knative, so that pods would share one store: set"
              + " quarkus.kubernetes.deployment-target to kubernetes or openshift");
    }
    return errors.stream();
  }

  /** Quarkus has a setting for the strategy on no other target, not even on Minikube or kind. */
  private String stopBeforeStart() {
    return target.equals("kubernetes")
        ? key("strategy") + "=Recreate"
        : key("deployment-kind") + "=StatefulSet";
  }

  private String key(String setting) {
    return (target.equals("openshift") ? "quarkus.openshift." : "quarkus.kubernetes.") + setting;
  }

  /** The pod's variable wins. One from a secret or a config map may name any back end. */
  private boolean isEmbedded() {
    Optional<JsonNode> variable = variable("QUARKUS_WARREN_BACKEND");
    if (variable.filter(env -> env.has("valueFrom")).isPresent()) {
      return false;
    }
    String backend = variable.map(env -> env.path("value").asText()).orElse(configuredBackend);
    return backend.isBlank() || backend.strip().equalsIgnoreCase("embedded");
  }

  private Optional<JsonNode> variable(String name) {
    return inContainers("env").filter(env -> env.path("name").asText().equals(name)).findFirst();
  }

  /** Empty unless the build can tell the absolute path that the pod will use. */
  private Optional<String> directory() {
    boolean mayBeSetElsewhere = inContainers("envFrom").findAny().isPresent();
    return variable("QUARKUS_WARREN_DIRECTORY")
        .map(env -> env.path("value").asText().strip())
        .or(() -> mayBeSetElsewhere ? Optional.empty() : configuredDirectory)
        .filter(path -> path.startsWith("/"));
  }

  private Optional<JsonNode> mountOf(String directory) {
    return mounts()
        .filter(mount -> (directory + "/").startsWith(mountPoint(mount)))
        .max(Comparator.comparingInt(mount -> mountPoint(mount).length()));
  }

  private static String mountPoint(JsonNode mount) {
    return mount.path("mountPath").asText().replaceFirst("/?$", "/");
  }

  private boolean isPersistent(JsonNode mount) {
    return isClaimedByEachPod(mount)
        || pod()
            .path("volumes")
            .valueStream()
            .filter(volume -> volume.path("name").equals(mount.path("name")))
            // A volume with nothing but a name is an emptyDir.
            .anyMatch(
                volume -> volume.size() > 1 && EPHEMERAL_VOLUMES.stream().noneMatch(volume::has));
  }

  private boolean isClaimedByEachPod(JsonNode mount) {
    return resource
        .at("/spec/volumeClaimTemplates")
        .valueStream()
        .anyMatch(claim -> claim.at("/metadata/name").equals(mount.path("name")));
  }

  private Stream<JsonNode> mounts() {
    return inContainers("volumeMounts").filter(mount -> !mount.path("readOnly").asBoolean());
  }

  private Stream<JsonNode> inContainers(String list) {
    return pod()
        .path("containers")
        .valueStream()
        .flatMap(container -> container.path(list).valueStream());
  }

  private JsonNode pod() {
    JsonNode owner =
        resource.path("spec").has("jobTemplate") ? resource.at("/spec/jobTemplate") : resource;
    return owner.at("/spec/template/spec");
  }
}
