package io.warrenmq.runtime.listener.resp;

import io.warrenmq.runtime.listener.Connection;
import java.util.List;

/** One connection's login and protocol version, and the commands that Redis clients open with. */
final class RespHandshake {
  /** The version of nyx-queue whose commands the listener implements. */
  static final String DIALECT_VERSION = "0.1.0";

  static final Reply NOT_LOGGED_IN = Reply.error("NOAUTH", "Authentication required.");
  static final Reply NO_COMMANDS = Reply.array(List.of());

  private static final Reply WRONG_PASSWORD =
      Reply.error("WRONGPASS", "invalid username-password pair");
  private static final Reply NIL_2 = Reply.line('$', "-1");
  private static final Reply NIL_3 = Reply.line('_', "");

  private final Connection connection;
  private final Runnable onLogin;
  private final Runnable hangUp;
  private boolean loggedIn;
  private long version = 2;

  RespHandshake(Connection connection, Runnable onLogin, Runnable hangUp) {
    this.connection = connection;
    this.onLogin = onLogin;
    this.hangUp = hangUp;
    if (!connection.needsLogin()) {
      admit();
    }
  }

  boolean isLoggedIn() {
    return loggedIn;
  }

  /** Apart from the reply to {@code HELLO}, nil is the only reply that differs in RESP3. */
  Reply nil() {
    return version == 2 ? NIL_2 : NIL_3;
  }

  Reply auth(Request request) {
    String user = request.wordsLeft() > 1 ? request.text("user name") : "default";
    byte[] password = request.bytes();
    request.end();
    return logIn(user, password) ? Reply.OK : WRONG_PASSWORD;
  }

  Reply hello(Request request) {
    long wanted = request.hasMore() ? request.number("the version", 0, Long.MAX_VALUE) : version;
    if (wanted != 2 && wanted != 3) {
      return Reply.error("NOPROTO", "unsupported protocol version");
    }
    while (request.hasMore()) {
      switch (request.option()) {
        case "AUTH" -> {
          if (!logIn(request.text("user name"), request.bytes())) {
            return WRONG_PASSWORD;
          }
        }
        case "SETNAME" -> request.bytes();
        default -> throw request.unknown("option");
      }
    }
    if (!loggedIn) {
      return NOT_LOGGED_IN;
    }
    version = wanted;
    List<Reply> fields =
        List.of(
            field("server", Reply.text("warren")),
            field("version", Reply.text(DIALECT_VERSION)),
            field("proto", Reply.integer(version)),
            field("id", Reply.integer(Integer.toUnsignedLong(connection.hashCode()))),
            field("mode", Reply.text("standalone")),
            field("role", Reply.text("master")),
            field("modules", Reply.array(List.of())));
    return Reply.map(fields, version);
  }

  private static Reply field(String name, Reply value) {
    return Reply.each(List.of(Reply.text(name), value));
  }

  /** A wrong password closes the connection, so that each guess needs a new connection. */
  private boolean logIn(String user, byte[] password) {
    if (!connection.needsLogin()) {
      throw new Refusal("no password is needed, since quarkus.warren.users has no user");
    }
    boolean accepted = connection.login(user, password);
    if (accepted) {
      admit();
    } else {
      hangUp.run();
    }
    return accepted;
  }

  private void admit() {
    loggedIn = true;
    connection.established();
    onLogin.run();
  }

  Reply quit() {
    hangUp.run();
    return Reply.OK;
  }

  static Reply echo(Request request) {
    byte[] message = request.bytes();
    request.end();
    return Reply.bulk(message);
  }

  /** Stock clients send these when they connect. The values are ignored. */
  static Reply client(Request request) {
    return switch (request.keyword()) {
      case "SETINFO", "SETNAME" -> Reply.OK;
      default -> throw request.unknown("subcommand");
    };
  }

  static Reply select(Request request) {
    request.number("the database", 0, 0);
    request.end();
    return Reply.OK;
  }
}
