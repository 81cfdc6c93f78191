package io.warrenmq.faults;

import io.warrenmq.faults.Fault.Effect;
import io.warrenmq.faults.Fault.Site;
import io.warrenmq.faults.Step.Mode;
import io.warrenmq.faults.Step.Route;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** The sends, faults and moments of SIGTERM that one seed decides. */
final class Workload {
  static final int MAX_ATTEMPTS = 3;

  private static final int STEPS_WITHOUT_FAULT = 60;
  private static final int REPEATS_OF_EACH_FAULT = 3;
  private static final List<Mode> PROMPT_MODES =
      List.of(Mode.CALLBACK, Mode.AWAIT, Mode.COMMIT, Mode.COMMIT, Mode.ROLL_BACK);
  private static final List<Route> PASSING_ON =
      List.of(Route.PROCESSOR, Route.STREAM, Route.TRANSACTIONAL);

  private final Random random;
  private int jobs;

  Workload(long seed) {
    // Close seeds would give Random close first values.
    random = new Random(new SplittableRandom(seed).nextLong());
  }

  /** Every effect at every site, among sends with no fault. Each send gets an answer. */
  List<Step> batch() {
    List<Step> steps = new ArrayList<>();
    for (Site site : Site.values()) {
      for (Effect effect : Effect.values()) {
        steps.addAll(stepsWith(site, effect));
      }
    }
    for (int i = 0; i < STEPS_WITHOUT_FAULT; i++) {
      steps.add(step(anyRoute(), pick(PROMPT_MODES), Fault.NONE));
    }
    Collections.shuffle(steps, random);
    return steps;
  }

  /** Transactions that are still open when the stop begins. */
  List<Step> openTransactions() {
    return Stream.of(Mode.STAY_OPEN, Mode.COMMIT_IN_STOP, Mode.COMMIT_IN_STOP)
        .map(mode -> step(anyRoute(), mode, Fault.NONE))
        .toList();
  }

  /** How many sends of the batch have an answer before SIGTERM. */
  int answersBeforeStop(List<Step> batch) {
    return random.nextInt(batch.size());
  }

  private List<Step> stepsWith(Site site, Effect effect) {
    if (effect != Effect.HANG) {
      return Stream.generate(
              () -> stepWith(new Fault(site, effect, 1 + random.nextInt(MAX_ATTEMPTS))))
          .limit(REPEATS_OF_EACH_FAULT)
          .toList();
    }
    // That interceptor runs on the sender's own thread, which is not Warren's to interrupt.
    return site == Site.SEND_INTERCEPTOR
        ? List.of()
        : List.of(stepWith(new Fault(site, effect, 1)));
  }

  private Step stepWith(Fault fault) {
    return step(
        fault.site() == Site.OUTPUT_INTERCEPTOR ? pick(PASSING_ON) : anyRoute(),
        fault.site() == Site.SEND_CALLBACK ? Mode.CALLBACK : pick(PROMPT_MODES),
        fault);
  }

  private Step step(Route route, Mode mode, Fault fault) {
    String group = route == Route.GROUPED ? "group-" + random.nextInt(3) : "";
    boolean fillsPool = random.nextInt(50) == 0;
    return new Step(route, mode, group, fillsPool, new Job("" + ++jobs, fault, false));
  }

  private Route anyRoute() {
    return pick(List.of(Route.values()));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
