package io.warrenmq.deployment.channels;

import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.AnnotationsTransformerBuildItem;
import io.quarkus.arc.deployment.ExcludedTypeBuildItem;
import io.quarkus.deployment.IsDevelopment;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.builditem.ShutdownListenerBuildItem;
import io.quarkus.deployment.builditem.nativeimage.NativeImageProxyDefinitionBuildItem;
import io.quarkus.deployment.builditem.nativeimage.ReflectiveClassBuildItem;
import io.quarkus.smallrye.reactivemessaging.deployment.items.InjectedEmitterBuildItem;
import io.smallrye.reactive.messaging.providers.extension.ChannelProducer;
import io.smallrye.reactive.messaging.providers.impl.ConfiguredChannelFactory;
import io.warrenmq.runtime.channel.ChannelBeans;
import io.warrenmq.runtime.framework.smallrye.ChannelEndpoints;
import io.warrenmq.runtime.framework.smallrye.ChannelLifecycle;
import io.warrenmq.runtime.framework.smallrye.DecoratorChain;
import io.warrenmq.runtime.framework.smallrye.EarlyEmitters;
import io.warrenmq.runtime.framework.smallrye.InjectedStream;
import io.warrenmq.runtime.framework.smallrye.InjectedStreamInterceptor;
import io.warrenmq.runtime.framework.smallrye.InjectedStreams;
import io.warrenmq.runtime.framework.smallrye.MediatorAdapter;
import io.warrenmq.runtime.framework.smallrye.MetadataGuard;
import io.warrenmq.runtime.framework.smallrye.OtherChannelsConfig;
import io.warrenmq.runtime.framework.smallrye.OtherChannelsFactory;
import io.warrenmq.runtime.framework.smallrye.ReloadOnMessage;
import io.warrenmq.runtime.framework.smallrye.ShutdownNotice;
import io.warrenmq.runtime.framework.smallrye.WarrenMediatorManager;
import java.util.List;
import org.jboss.jandex.AnnotationTransformation;

/** Adds the beans that run channels, some of which replace SmallRye's. */
class ChannelBeansProcessor {
  @BuildStep
  AdditionalBeanBuildItem beans() {
    return new AdditionalBeanBuildItem(
        ChannelBeans.class,
        ChannelLifecycle.class,
        DecoratorChain.class,
        EarlyEmitters.class,
        ChannelEndpoints.class,
        InjectedStream.class,
        InjectedStreamInterceptor.class,
        InjectedStreams.class,
        MediatorAdapter.class,
        MetadataGuard.class,
        OtherChannelsConfig.class,
        OtherChannelsFactory.class,
        WarrenMediatorManager.class);
  }

  @BuildStep
  ShutdownListenerBuildItem shutdownNotice() {
    return new ShutdownListenerBuildItem(new ShutdownNotice());
  }

  @BuildStep
  ExcludedTypeBuildItem replaceChannelFactory() {
    return new ExcludedTypeBuildItem(ConfiguredChannelFactory.class.getName());
  }

  /** SmallRye derives every other kind of injected stream from the {@code Multi}. */
  @BuildStep
  AnnotationsTransformerBuildItem interceptInjectedStreams() {
    return new AnnotationsTransformerBuildItem(
        AnnotationTransformation.forMethods()
            .whenMethod(ChannelProducer.class, "produceMulti")
            .transform(method -> method.add(InjectedStream.class)));
  }

  /** {@link EarlyEmitters} makes a proxy of each kind of emitter, and calls it by reflection. */
  @BuildStep
  void emitterProxies(
      List<InjectedEmitterBuildItem> emitters,
      BuildProducer<NativeImageProxyDefinitionBuildItem> proxies,
      BuildProducer<ReflectiveClassBuildItem> reflection) {
    emitters.stream()
        .map(emitter -> emitter.getEmitterConfig().emitterType().value())
        .filter(Class::isInterface)
        .distinct()
        .forEach(
            type -> {
              proxies.produce(new NativeImageProxyDefinitionBuildItem(type.getName()));
              reflection.produce(ReflectiveClassBuildItem.builder(type).methods().build());
            });
  }

  @BuildStep(onlyIf = IsDevelopment.class)
  AdditionalBeanBuildItem reloadOnMessage() {
    return new AdditionalBeanBuildItem(ReloadOnMessage.class);
  }
}
