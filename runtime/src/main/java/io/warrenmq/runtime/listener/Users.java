package io.warrenmq.runtime.listener;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.Map;

/** The users who may log in to a listener. */
public final class Users {
  private final List<byte[]> digests;

  public Users(Map<String, String> passwords) {
    digests =
        passwords.entrySet().stream()
            .map(user -> digest(user.getKey(), user.getValue().getBytes(UTF_8)))
            .toList();
  }

  boolean isEmpty() {
    return digests.isEmpty();
  }

  /** Always compares every digest, so that timing reveals nothing about any user. */
  boolean accept(String name, byte[] password) {
    byte[] offered = digest(name, password);
    boolean found = false;
    for (byte[] digest : digests) {
      found |= MessageDigest.isEqual(digest, offered);
    }
    return found;
  }

  private static byte[] digest(String name, byte[] password) {
    try {
      MessageDigest sha = MessageDigest.getInstance("SHA-256");
      // Hashing the name gives it a fixed length, so ("ab", "c") differs from ("a", "bc").
      sha.update(sha.digest(name.getBytes(UTF_8)));
      return sha.digest(password);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("Every JDK has SHA-256", e);
    }
  }
}
