package io.warrenmq.deployment;

import io.quarkus.builder.item.EmptyBuildItem;

/** Orders a start-up step after the check of the settings. */
public final class SettingsCheckedBuildItem extends EmptyBuildItem {}
