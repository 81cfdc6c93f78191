package org.acme;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.quarkus.test.junit.QuarkusTest;
import io.warrenmq.QueueStats;
import io.warrenmq.TestClock;
import io.warrenmq.Warren;
import jakarta.inject.Inject;
import java.time.Duration;
import org.junit.jupiter.api.Test;

@QuarkusTest
class RemindersTest {
    @Inject Reminders reminders;
    @Inject Warren warren;
    @Inject TestClock clock;

    @Test
    void aReminderIsHandledAfterThirtyMinutes() {
        clock.reset();
        reminders.remindLater("Water the plants").await().indefinitely();
        assertEquals(1, stats().delayed());

        clock.advance(Duration.ofMinutes(30));

        QueueStats after = stats();
        assertEquals(0, after.delayed() + after.ready() + after.inFlight() + after.dead());
    }

    private QueueStats stats() {
        return warren.queue("reminders").stats().await().indefinitely();
    }
}
