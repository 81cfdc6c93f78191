package io.warrenmq.deployment;

import io.quarkus.builder.item.MultiBuildItem;

/** Says that the application will store messages, as far as the build can tell. */
public final class BackendUsedBuildItem extends MultiBuildItem {}
