package io.warrenmq.deployment;

import static io.warrenmq.deployment.HibernateReactiveProcessor.requireKnownMethods;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;

class HibernateReactiveVersionTest {
  interface WithAnotherBegin {
    CompletionStage<Void> beginTransaction();

    CompletionStage<Void> beginTransaction(int isolation);

    CompletionStage<Void> commitTransaction();

    CompletionStage<Void> rollbackTransaction();
  }

  @Test
  void aVersionWithAnotherWayToBeginFailsTheBuild() {
    assertThatThrownBy(() -> requireKnownMethods(WithAnotherBegin.class.getName()))
        .hasMessageContainingAll("this version of Hibernate Reactive", "beginTransaction(int)");
  }

  @Test
  void aVersionWithoutTheConnectionClassFailsTheBuild() {
    assertThatThrownBy(() -> requireKnownMethods("moved.Connection"))
        .hasMessageContainingAll("moved.Connection is missing", "a newer Warren");
  }
}
