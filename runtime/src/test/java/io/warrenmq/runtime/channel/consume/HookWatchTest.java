package io.warrenmq.runtime.channel.consume;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HookWatchTest {
  private final HookWatch watch = new HookWatch();

  @Test
  void leavingClearsTheWatchsInterruptButNotALaterOneOfTheApplication() {
    watch.enter();
    assertThat(watch.interrupt()).isNotNull();
    watch.leave();
    assertThat(Thread.interrupted()).isFalse();

    assertThat(ownInterruptSurvivesAHook()).isTrue();
  }

  @Test
  void anInterruptThatFindsNoHookClearsNoLaterOne() {
    assertThat(watch.interrupt()).isNull();

    assertThat(ownInterruptSurvivesAHook()).isTrue();
  }

  private boolean ownInterruptSurvivesAHook() {
    watch.enter();
    Thread.currentThread().interrupt();
    watch.leave();
    return Thread.interrupted();
  }
}
