package io.warrenmq.example;

import io.quarkus.test.junit.QuarkusIntegrationTest;
import io.quarkus.test.junit.TestProfile;

/** Another profile makes Quarkus launch the application anew. */
@QuarkusIntegrationTest
@TestProfile(SecondFreshStoreIT.Again.class)
class SecondFreshStoreIT extends FreshStoreIT {
  public static class Again extends LongWindow {}
}
