package io.warrenmq.deployment;

import io.quarkus.arc.deployment.BeanDiscoveryFinishedBuildItem;
import io.quarkus.arc.processor.InjectionPointInfo;
import io.quarkus.deployment.IsLocalDevelopment;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.BuildSteps;
import io.quarkus.devui.spi.JsonRPCProvidersBuildItem;
import io.quarkus.devui.spi.page.CardPageBuildItem;
import io.quarkus.devui.spi.page.Page;
import io.quarkus.devui.spi.page.WebComponentPageBuilder;
import io.warrenmq.runtime.devui.WarrenJsonRpc;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTarget;
import org.jboss.jandex.DotName;

/** Adds the Dev UI's JSON-RPC service and its pages, from the {@code dev-ui} resources. */
@BuildSteps(onlyIf = IsLocalDevelopment.class)
class DevUiProcessor {
  /** Where a channel is injected. At run time only the channel's name is known. */
  public record Injection(String channel, boolean emitter, String owner) {}

  @BuildStep
  JsonRPCProvidersBuildItem calls() {
    return new JsonRPCProvidersBuildItem(WarrenJsonRpc.class);
  }

  @BuildStep
  CardPageBuildItem pages(BeanDiscoveryFinishedBuildItem beans) {
    CardPageBuildItem card = new CardPageBuildItem();
    card.addBuildTimeData("injections", injections(beans));
    card.addPage(page("Flow", "font-awesome-solid:diagram-project", "qwc-warren-flow.js"));
    card.addPage(page("Queues", "font-awesome-solid:layer-group", "qwc-warren-queues.js"));
    return card;
  }

  private static WebComponentPageBuilder page(String title, String icon, String script) {
    return Page.webComponentPageBuilder().title(title).icon(icon).componentLink(script);
  }

  private static List<Injection> injections(BeanDiscoveryFinishedBuildItem beans) {
    List<Injection> injections = new ArrayList<>();
    for (InjectionPointInfo point : beans.getInjectionPoints()) {
      AnnotationInstance channel = point.getRequiredQualifier(DotName.createSimple(Channel.class));
      if (channel != null && channel.value() != null && !point.isSynthetic()) {
        boolean emitter = point.getRequiredType().name().toString().endsWith("Emitter");
        injections.add(
            new Injection(channel.value().asString(), emitter, owner(point.getAnnotationTarget())));
      }
    }
    return injections;
  }

  private static String owner(AnnotationTarget target) {
    return (target.kind() == AnnotationTarget.Kind.FIELD
            ? target.asField().declaringClass()
            : target.asMethodParameter().method().declaringClass())
        .simpleName();
  }
}
