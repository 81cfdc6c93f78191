package io.warrenmq.benchmarks;

import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.annotations.QuarkusMain;

/** Runs a stage inside the application. */
@QuarkusMain
public class QuarkusStageRunner implements QuarkusApplication {
  @Override
  public int run(String... arguments) throws Exception {
    StageRunner.run(arguments);
    return 0;
  }
}
