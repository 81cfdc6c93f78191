package io.warrenmq.runtime.embedded;

import io.warrenmq.runtime.embedded.index.Slots;
import io.warrenmq.runtime.embedded.index.SortedSlots;
import io.warrenmq.runtime.embedded.records.EntryState;
import java.util.HashMap;
import java.util.Map;

/**
 * The groups of one queue. A group's line holds its due entries and any that awaits a retry. Only
 * the first in line may be ready or offered.
 */
final class Groups {
  private static final int GROUP_BYTES = 296;

  static final class Group {
    final String name;
    private final SortedSlots line;

    /** Its entries, wherever they stand, and its stalls. */
    private int members;

    /** The entry that is ready or offered. */
    private int active = Slots.NONE;

    /** Handlers that still run although their leases have lapsed. */
    private int stalls;

    private Group(String name, SortedSlots line) {
      this.name = name;
      this.line = line;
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
    return group.line.isEmpty() && group.stalls == 0;
  }

  void entered(Group group, int slot) {
    if (isInLine(slot)) {
      group.line.add(slot);
    }
    if (entries.place(slot) == EntryStatus.READY) {
      group.active = slot;
    }
    advance(group);
  }

  void lifted(Group group, int slot) {
    if (isInLine(slot)) {
      group.line.remove(slot);
    }
    if (group.active == slot) {
      group.active = Slots.NONE;
    }
  }

  void stall(Group group) {
    group.members++;
    group.stalls++;
  }

  void unstall(Group group) {
    group.stalls--;
    leave(group);
  }

  private boolean isInLine(int slot) {
    return switch (entries.place(slot)) {
      case READY, BLOCKED, OFFERED -> true;
      case DELAYED -> entries.has(slot, EntryState.HOLDS_GROUP);
      case NOWHERE, UNCOMMITTED, LEAVING -> false;
    };
  }

  private void advance(Group group) {
    int first = group.line.first();
    if (first == group.active) {
      return;
    }
    if (group.active != Slots.NONE) {
      if (entries.place(group.active) == EntryStatus.OFFERED) {
        // If it can be taken back it enters the line anew, and that leads here again.
        queue.takeBack(group.active);
        return;
      }
      queue.put(group.active, EntryStatus.BLOCKED);
      group.active = Slots.NONE;
    }
    if (group.stalls == 0 && entries.place(first) == EntryStatus.BLOCKED) {
      queue.put(first, EntryStatus.READY);
      group.active = first;
    }
  }
}
