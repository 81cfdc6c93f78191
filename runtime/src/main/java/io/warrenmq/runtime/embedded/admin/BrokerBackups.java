package io.warrenmq.runtime.embedded.admin;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.ability.Backups;
import io.warrenmq.runtime.embedded.journal.Journal;
import io.warrenmq.runtime.embedded.journal.Snapshot;
import io.warrenmq.runtime.embedded.journal.disk.FileDisk;
import io.warrenmq.runtime.embedded.loop.BrokerCalls;
import io.warrenmq.runtime.embedded.loop.Mailbox;
import io.warrenmq.runtime.embedded.storage.RecordWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Copies a snapshot of the journal on a thread of its own, while the broker goes on. */
public record BrokerBackups(
    BrokerCalls calls, Mailbox mailbox, Journal journal, RecordWriter writer, Executor copier)
    implements Backups {

  @Override
  public CompletableFuture<Void> backup(Path directory) {
    return calls.start(
        answer -> {
          writer.flushBatches();
          Snapshot snapshot = journal.snapshot();
          copier.execute(
              () -> {
                Runnable reply = copy(snapshot, directory, answer);
                mailbox.complete(snapshot::close);
                mailbox.complete(reply);
              });
        });
  }

  private static Runnable copy(Snapshot snapshot, Path directory, BrokerCalls.Answer<Void> answer) {
    try (FileDisk target = FileDisk.lockEmpty(directory)) {
      snapshot.copyTo(target);
      return () -> answer.give(null);
    } catch (WarrenException refusal) {
      return () -> answer.refuse(refusal);
    } catch (IOException | RuntimeException | Error e) {
      return () ->
          answer.refuse(new WarrenException("The backup to " + directory + " failed: " + e, e));
    }
  }
}
