package io.warrenmq.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Programs on the client libraries of other languages. They are in the module's clients folder. */
@Tag("clients")
class AmqpClientsIT {
  private static final String GO = "target/clients/go";
  private static final String JAVA =
      Path.of(System.getProperty("java.home"), "bin", "java").toString();

  private final String uri = AmqpScenario.serverUri();

  private String pika(String program) throws Exception {
    return Program.run(Program.PYTHON, "clients/pika/" + program, uri);
  }

  @Test
  void withAPrefetchOfOneTheFastWorkerGetsMore() throws Exception {
    assertThat(pika("fair_dispatch.py")).isEqualTo("slow=1 fast=19");
  }

  @Test
  void aListenerHearsOnlyWhatIsSentWhileItListens() throws Exception {
    assertThat(pika("publish_subscribe.py").lines())
        .containsExactly(
            "fanout early=one,info,two late=info,two,three",
            "direct early=one,two late=two,three",
            "topic early=one,two late=two,three",
            "headers early=one,two late=two,three");
  }

  @Test
  void aTtlAndADeadLetterExchangeMakeADelay() throws Exception {
    assertThat(pika("ttl_delay.py"))
        .isEqualTo(
            "close it order [('count', 1), ('exchange', ''), ('queue', 'waiting'),"
                + " ('reason', 'expired'), ('routing-keys', ['waiting'])]");
  }

  @Test
  void onAPlainExchangeXDelayIsOnlyAHeader() throws Exception {
    assertThat(Program.run(GO, uri, "plain"))
        .isEqualTo("订单延迟-plain 你好 delayed=false map[x-delay:6000]");
  }

  @Test
  @Tag("warren")
  void aGoClientDelaysInEachOfTheKnownWays() throws Exception {
    assertThat(Program.run(GO, uri, "fanout", "plugin", "alibaba").lines())
        .containsExactly(
            "订单延迟-fanout 你好 delayed=true map[x-delay:-6000]",
            "订单延迟-plugin 你好 delayed=true map[x-delay:-6000]",
            "订单延迟-alibaba 你好 delayed=true map[delay:6000]");
  }

  @Test
  void amqplibCallsOverDirectReplyTo() throws Exception {
    assertThat(Program.run("node", "target/clients/amqplib/rpc.js", uri))
        .isEqualTo(
            "6 call-1 {\"nested\":{\"list\":[1,300,70000,1099511627776,1.5,\"ü\",true,null]}}");
  }

  @Test
  void quarkusRabbitMqConnectorSendsReceivesAndDeadLetters() throws Exception {
    String printed =
        Program.run(
            JAVA,
            "-XX:TieredStopAtLevel=1",
            "-Drabbitmq-host=127.0.0.1",
            "-Drabbitmq-port=" + URI.create(uri).getPort(),
            "-jar",
            "clients/quarkus/target/quarkus-app/quarkus-run.jar");
    assertThat(printed).isEqualTo("accepted=42 refused=priceless");
  }

  @Test
  @Tag("warren")
  void theManualsProgramRuns() throws Exception {
    String page = Files.readString(Path.of("../../docs/modules/ROOT/pages/amqp.adoc"));
    String program = page.split("\\[source,python]\\R----\\R", 2)[1].split("\\R----", 2)[0];
    String port = Integer.toString(URI.create(uri).getPort());
    assertThat(Program.run(Program.PYTHON, "-c", program.replace("5672", port)))
        .isEqualTo("b'order-1'");
  }

  @Test
  void amqplibClosesCleanlyWithPublishesUnwritten() throws Exception {
    assertThat(Program.run("node", "target/clients/amqplib/close.js", uri)).isEqualTo("closed");
  }

  @Test
  void celeryRunsATaskAtOnceWhileOthersCountDown() throws Exception {
    assertThat(Program.run(Program.PYTHON, "clients/celery/countdown.py", uri))
        .isEqualTo("at once");
  }

  @Test
  void springBootsHealthCheckIsUp() throws Exception {
    String printed =
        Program.run(
            JAVA,
            "-XX:TieredStopAtLevel=1",
            "-jar",
            "clients/spring/target/health.jar",
            "--spring.rabbitmq.addresses=" + uri);
    assertThat(printed).isEqualTo("UP");
  }
}
