package io.warrenmq.runtime.rabbitmq.consume;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PrefetchBudgetTest {
  private static final long MEGABYTE = 1 << 20;

  private final PrefetchBudget budget = new PrefetchBudget(16 * MEGABYTE);
  private final PrefetchBudget.Share first = budget.newShare();
  private final PrefetchBudget.Share second = budget.newShare();

  @Test
  void messagesLargerThanTheBudgetGoOneAtATimeAndQueuesTakeTurns() {
    assertThat(first.takeAhead(20 * MEGABYTE)).isNull();
    Runnable release = first.takeSingle(20 * MEGABYTE);
    assertThat(second.takeSingle(20 * MEGABYTE)).isNull();

    release.run();

    assertThat(first.takeSingle(20 * MEGABYTE)).isNull();
    assertThat(second.takeSingle(20 * MEGABYTE)).isNotNull();
  }

  @Test
  void oneBlockedQueueLeavesRoomForAnothersLargeMessage() {
    assertThat(first.takeSingle(12 * MEGABYTE)).isNotNull();

    assertThat(second.takeSingle(12 * MEGABYTE)).isNotNull();
    assertThat(budget.newShare().takeSingle(12 * MEGABYTE)).isNull();
  }

  @Test
  void smallMessagesPassAnExhaustedBudget() {
    assertThat(first.takeAhead(8 * MEGABYTE)).isNotNull();

    assertThat(second.takeAhead(MEGABYTE)).isNull();
    assertThat(second.takeAhead(1_000)).isNotNull();
  }

  @Test
  void aClosedShareGivesItsRoomBackOnce() {
    Runnable release = first.takeAhead(8 * MEGABYTE);

    first.close();
    release.run();

    assertThat(second.takeAhead(8 * MEGABYTE)).isNotNull();
    assertThat(second.takeAhead(MEGABYTE)).isNull();
  }
}
