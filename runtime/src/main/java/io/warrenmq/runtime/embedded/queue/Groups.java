package io.warrenmq.runtime.embedded.queue;

import io.warrenmq.runtime.embedded.index.Slots;
import io.warrenmq.runtime.embedded.index.SortedSlots;
import io.warrenmq.runtime.embedded.records.EntryState;
import java.util.HashMap;
import java.util.Map;

/**
 * The message groups of one queue. A group's backlog holds its due entries and any entry that
 * awaits a retry. Only the first of the backlog may be ready or delivered.
 */
public final class Groups {
  private static final int GROUP_BYTES = 296;

  public static final class Group {
    final String name;
    private final SortedSlots backlog;

    /** Its entries in any status, plus its stalls. The group is dropped at zero. */
    private int members;

    /** The entry that is ready or being delivered. */
    private int active = Slots.NONE;

    /** Handlers that still run although their leases have lapsed. */
    private int stalls;

    private Group(String name, SortedSlots backlog) {
      this.name = name;
      this.backlog = backlog;
    }
  }

  private final EntryTable entries;
  private final QueueState queue;
  private final Map<String, Group> byName = new HashMap<>();

  Groups(EntryTable entries, QueueState queue) {
    this.entries = entries;
    this.queue = queue;
  }

  Group join(String name) {
    Group group = byName.get(name);
    if (group == null) {
      group = new Group(name, new SortedSlots(entries.inGroup));
      byName.put(name, group);
      entries.account(GROUP_BYTES + name.length());
    }
    group.members++;
    return group;
  }

  void leave(Group group) {
    if (--group.members == 0) {
      byName.remove(group.name);
      entries.account(-GROUP_BYTES - group.name.length());
    } else {
      advance(group);
    }
  }

  /** Whether a due entry may be ready at once. */
  boolean isIdle(Group group) {
    return group.backlog.isEmpty() && group.stalls == 0;
  }

  void scheduled(Group group, int slot) {
    if (isInBacklog(slot)) {
      group.backlog.add(slot);
    }
    if (entries.status(slot) == EntryStatus.READY) {
      group.active = slot;
    }
    advance(group);
  }

  void unscheduled(Group group, int slot) {
    if (isInBacklog(slot)) {
      group.backlog.remove(slot);
    }
    if (group.active == slot) {
      group.active = Slots.NONE;
    }
  }

  public void stall(Group group) {
    group.members++;
    group.stalls++;
  }

  public void unstall(Group group) {
    group.stalls--;
    leave(group);
  }

  private boolean isInBacklog(int slot) {
    return switch (entries.status(slot)) {
      case READY, BLOCKED, DELIVERING -> true;
      case DELAYED -> entries.has(slot, EntryState.HOLDS_GROUP);
      case UNSCHEDULED, UNCOMMITTED, DEAD_LETTERING -> false;
    };
  }

  private void advance(Group group) {
    int first = group.backlog.first();
    if (first == group.active) {
      return;
    }
    if (group.active != Slots.NONE) {
      if (entries.status(group.active) == EntryStatus.DELIVERING) {
        // If this succeeds, the entry is scheduled again, which calls this method again.
        queue.takeBack(group.active);
        return;
      }
      queue.setStatus(group.active, EntryStatus.BLOCKED);
      group.active = Slots.NONE;
    }
    if (group.stalls == 0 && entries.status(first) == EntryStatus.BLOCKED) {
      queue.setStatus(first, EntryStatus.READY);
      group.active = first;
    }
  }
}
