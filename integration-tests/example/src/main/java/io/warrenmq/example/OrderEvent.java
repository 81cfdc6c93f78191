package io.warrenmq.example;

public record OrderEvent(String orderId, Orders.Status status) {}
