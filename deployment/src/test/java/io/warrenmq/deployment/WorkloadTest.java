package io.warrenmq.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkloadTest {
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES, JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES)
          .build();

  /** Each workload mounts a volume named v at /data. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          Deployment  | strategy: {type: 'Recreate'} | persistentVolumeClaim | /data/warren | |
          Deployment  | strategy: {type: 'Recreate'} | hostPath | | |
          StatefulSet | replicas: 1 | persistentVolumeClaim | /data | |
          StatefulSet | replicas: 3, volumeClaimTemplates: [{metadata: {name: 'v'}}] | | /data | |
          StatefulSet | replicas: 3 | persistentVolumeClaim | /data | | has 3 replicas
          Deployment  | replicas: 2, strategy: {type: 'Recreate'} | nfs | | | has 2 replicas
          Deployment  | replicas: 1 | persistentVolumeClaim | | | has a rolling update
          Deployment  | strategy: {type: 'Recreate'} | emptyDir | /data | | mounts no persistent volume
          Deployment  | strategy: {type: 'Recreate'} | configMap | | | mounts no persistent volume
          StatefulSet | replicas: 1 | persistentVolumeClaim | /database | | which is '/database'
          StatefulSet | replicas: 1 | persistentVolumeClaim | /tmp | env: [{name: 'QUARKUS_WARREN_DIRECTORY', value: '/data'}] |
          StatefulSet | replicas: 1 | persistentVolumeClaim | /data | env: [{name: 'QUARKUS_WARREN_DIRECTORY', value: '/tmp'}] | which is '/tmp'
          StatefulSet | replicas: 1 | persistentVolumeClaim | /tmp | envFrom: [{configMapRef: {}}] |
          Deployment  | replicas: 3 | emptyDir | | env: [{name: 'QUARKUS_WARREN_BACKEND', value: 'rabbitmq'}] |
          Deployment  | replicas: 3 | emptyDir | | env: [{name: 'QUARKUS_WARREN_BACKEND', valueFrom: {secretKeyRef: {}}}] |
          StatefulSet | replicas: 3 | nfs | | env: [{name: 'QUARKUS_WARREN_BACKEND', value: 'Embedded '}] | has 3 replicas
          Service     | traffic: [] | persistentVolumeClaim | | | Knative
          """)
  void onlyAStoreThatLastsAndIsNotSharedPasses(
      String kind, String spec, String volume, String directory, String container, String fault)
      throws IOException {
    JsonNode resource =
        JSON.readTree(
            """
            {kind: '%s', spec: {%s, template: {spec: {
              volumes: [%s],
              containers: [{%s volumeMounts: [{name: 'v', mountPath: '/data'}]}]}}}}
            """
                .formatted(
                    kind,
                    spec,
                    volume == null ? "" : "{name: 'v', " + volume + ": {}}",
                    container == null ? "" : container + ","));

    List<String> faults =
        new Workload("kubernetes", resource, "embedded", Optional.ofNullable(directory)).errors();

    if (fault == null) {
      assertThat(faults).isEmpty();
    } else {
      assertThat(faults).singleElement().asString().contains(fault);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "kubernetes, quarkus.kubernetes.strategy=Recreate",
    "minikube, quarkus.kubernetes.deployment-kind=StatefulSet",
    "openshift, quarkus.openshift.deployment-kind=StatefulSet"
  })
  void theFixForARollingUpdateIsOneThatTheTargetHas(String target, String fix) throws IOException {
    JsonNode resource = JSON.readTree("{kind: 'Deployment'}");

    assertThat(new Workload(target, resource, "embedded", Optional.empty()).errors())
        .last()
        .asString()
        .endsWith(fix);
  }

  @ParameterizedTest
  @CsvSource({"OTHER, true", "QUARKUS_WARREN_BACKEND, false"})
  void aBuildForRabbitMqIsCheckedOnlyIfThePodChoosesTheEmbeddedBroker(
      String variable, boolean passes) throws IOException {
    JsonNode resource =
        JSON.readTree(
            "{spec: {template: {spec: {containers: [{env: [{name: '%s', value: 'embedded'}]}]}}}}"
                .formatted(variable));

    assertThat(
            new Workload("kubernetes", resource, "rabbitmq", Optional.empty()).errors().isEmpty())
        .isEqualTo(passes);
  }
}
