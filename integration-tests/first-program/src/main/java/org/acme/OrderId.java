package org.acme;

public record OrderId(String value) {}
