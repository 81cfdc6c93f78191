package io.warrenmq.runtime.rabbitmq;

import io.warrenmq.runtime.backend.Delivery;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The subscriptions of one {@link QueueConsumer}, which take turns. The inbox's lock guards them.
 */
final class Members {
  private final List<Member> all = new ArrayList<>();
  private int next;

  /** One subscription's share: what it has asked for, and what it holds. */
  static final class Member {
    final int prefetch;
    private final Consumer<Delivery> receiver;
    private long credit;
    private int held;

    private Member(int prefetch, Consumer<Delivery> receiver) {
      this.prefetch = prefetch;
      this.receiver = receiver;
    }

    void grant(long count) {
      credit = credit + count < 0 ? Long.MAX_VALUE : credit + count;
    }

    void give(Delivery delivery) {
      held++;
      if (credit != Long.MAX_VALUE) {
        credit--;
      }
      receiver.accept(delivery);
    }

    void settled() {
      held--;
    }

    private boolean hasRoom() {
      return credit > 0 && held < prefetch;
    }
  }

  Member add(int prefetch, Consumer<Delivery> receiver) {
    Member member = new Member(prefetch, receiver);
    all.add(member);
    return member;
  }

  void remove(Member member) {
    all.remove(member);
  }

  List<Member> list() {
    return List.copyOf(all);
  }

  boolean isEmpty() {
    return all.isEmpty();
  }

  boolean anyHasRoom() {
    return all.stream().anyMatch(Member::hasRoom);
  }

  @Nullable Member nextWithRoom() {
    for (int i = 0; i < all.size(); i++) {
      Member member = all.get((next + i) % all.size());
      if (member.hasRoom()) {
        next = (next + i + 1) % all.size();
        return member;
      }
    }
    return null;
  }
}
