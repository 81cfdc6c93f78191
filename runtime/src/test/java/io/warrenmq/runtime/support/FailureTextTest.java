package io.warrenmq.runtime.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;

class FailureTextTest {
  private static final String LONG = "x".repeat(5000);
  private static final String ROOT = "; caused by java.io.IOException: no route";

  @Test
  void aShortFailureIsKeptWholeWithoutItsCompletionException() {
    Throwable failure = new IllegalStateException("outer", new IOException("no route"));

    assertThat(FailureText.of(new CompletionException(failure)))
        .isEqualTo("java.lang.IllegalStateException: outer" + ROOT);
  }

  @Test
  void aLongFailureIsCutWithAMarkAndKeepsItsRootCause() {
    assertThat(FailureText.of(new IllegalStateException(LONG, new IOException("no route"))))
        .hasSize(2000)
        .startsWith("java.lang.IllegalStateException: xxx")
        .endsWith("x [...]" + ROOT);
    assertThat(FailureText.cut(LONG + ROOT)).hasSize(2000).endsWith("x [...]" + ROOT);
  }

  @Test
  void aLongRootCauseSharesTheRoom() {
    assertThat(FailureText.of(new IllegalStateException(LONG, new IOException(LONG))))
        .hasSize(2000)
        .contains("x [...]; caused by java.io.IOException: xxx")
        .endsWith("x [...]");
  }

  @Test
  void theRootOfADeepChainIsKept() {
    Throwable failure = new IOException("no route");
    for (int i = 0; i < 200; i++) {
      failure = new IllegalStateException("level " + i, failure);
    }

    assertThat(FailureText.of(failure)).hasSize(2000).endsWith(" [...]" + ROOT);
  }

  @Test
  void aRingOfCausesEnds() {
    Throwable inner = new IOException("no route");
    Throwable outer = new IllegalStateException("outer", inner);
    inner.initCause(outer);

    assertThat(FailureText.of(outer)).isEqualTo("java.lang.IllegalStateException: outer" + ROOT);
  }

  @Test
  void aCutSplitsNoCharacter() {
    assertThat(FailureText.cut("x" + "😀".repeat(2000))).endsWith("😀 [...]");
  }
}
