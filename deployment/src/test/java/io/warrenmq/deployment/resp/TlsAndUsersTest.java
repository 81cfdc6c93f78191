package io.warrenmq.deployment.resp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quarkus.test.QuarkusUnitTest;
import io.quarkus.tls.TlsConfigurationRegistry;
import jakarta.inject.Inject;
import java.net.InetAddress;
import java.util.List;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TlsAndUsersTest extends RespApp {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      listening(
              """
              resp.tls-configuration-name=queues
              resp.handshake-timeout=5s
              users.ada.password=lovelace
              users.default.password=open
              """,
              Certificates.class)
          .setBeforeAllCustomizer(Certificates::renew)
          .overrideConfigKey("quarkus.tls.queues.key-store.p12.path", Certificates.STORE)
          .overrideConfigKey("quarkus.tls.queues.key-store.p12.password", Certificates.PASSWORD)
          .overrideConfigKey("quarkus.tls.queues.protocols", "TLSv1.3");

  @Inject TlsConfigurationRegistry registry;

  private Client secure() throws Exception {
    return keep(
        new Client(
            Certificates.trusting()
                .getSocketFactory()
                .createSocket(InetAddress.getLoopbackAddress(), port())));
  }

  @Test
  void nothingRunsBeforeALogin() throws Exception {
    Client client = secure();
    for (String command : List.of("ENQUEUE guarded x", "QUEUES", "INFO", "PING", "HELLO 2")) {
      assertThat(client.call(command)).isEqualTo("-NOAUTH Authentication required.");
    }

    assertThat(client.call("AUTH ada lovelace")).isEqualTo("+OK");
    assertThat(client.call("QLEN guarded")).isEqualTo(":0");
  }

  @Test
  void eachFormOfLoginWorks() throws Exception {
    assertThat(secure().call("AUTH open")).isEqualTo("+OK");

    Client client = secure();
    assertThat((List<?>) client.call("HELLO 2 AUTH ada lovelace")).anyMatch("warren"::equals);
    assertThat(client.call("PING")).isEqualTo("+PONG");
  }

  @Test
  void aWrongLoginEndsTheConnectionAndWhatWasSentBehindIt() throws Exception {
    for (String login :
        List.of(
            "AUTH ada open",
            "AUTH eve lovelace",
            "AUTH lovelace",
            "AUTH ad alovelace",
            "AUTH ada ''",
            "HELLO 3 AUTH ada Lovelace")) {
      Client client = secure();
      client.write(login + "\r\nAUTH open\r\nPING\r\n");

      assertThat(client.rest()).isEqualTo("-WRONGPASS invalid username-password pair\r\n");
    }
  }

  @Test
  void aLargeCommandIsTakenOnlyBehindALogin() throws Exception {
    String large = "x".repeat(100_000);
    Client stranger = secure();
    stranger.send("ENQUEUE large " + large);
    assertThat(stranger.rest()).contains("needs AUTH first");

    Client user = secure();
    user.write("AUTH open\r\n" + Client.array("ENQUEUE", "large", large) + "DEQUEUE large\r\n");
    assertThat(Client.body(user.read(3).get(2))).isEqualTo(large);
  }

  @Test
  void aClientThatDoesNotLogInInTimeIsClosedAndOneThatDidIsNot() throws Exception {
    Client user = secure();
    user.call("AUTH open");
    Client silent = connect();
    Client anonymous = secure();
    anonymous.call("PING");

    silent.rest();
    assertThat(anonymous.rest()).isEmpty();
    assertThat(user.call("PING")).isEqualTo("+PONG");
  }

  @Test
  void onlyTheConfiguredTlsIsSpoken() throws Exception {
    Client plain = connect();
    plain.write("AUTH open\r\n");
    assertThat(plain.rest()).doesNotContain("+OK");

    SSLSocket old = (SSLSocket) secure().socket;
    old.setEnabledProtocols(new String[] {"TLSv1.2"});
    assertThatThrownBy(old::startHandshake).isInstanceOf(SSLException.class);
  }

  @Test
  void aRenewedCertificateServesNewConnections() throws Exception {
    Client earlier = secure();
    earlier.call("AUTH open");
    Certificates.renew();
    assertThatThrownBy(((SSLSocket) secure().socket)::startHandshake)
        .isInstanceOf(SSLException.class);

    assertThat(registry.get("queues").orElseThrow().reload()).isTrue();
    assertThat(secure().call("AUTH open")).isEqualTo("+OK");
    assertThat(earlier.call("PING")).isEqualTo("+PONG");
  }

  @Test
  void aStrangerCannotPileUpCommands() throws Exception {
    Client stranger = secure();
    stranger.write("x\n".repeat(30_000));

    assertThat(stranger.rest())
        .isEqualTo(
            "-NOAUTH Authentication required.\r\n".repeat(32)
                + "-ERR Protocol error: too many commands before AUTH\r\n");
  }
}
