package io.warrenmq.deployment.channels;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.module.paramnames.ParameterNamesModule;
import io.quarkus.arc.deployment.BeanDiscoveryFinishedBuildItem;
import io.quarkus.arc.deployment.BeanRegistrationPhaseBuildItem.BeanConfiguratorBuildItem;
import io.quarkus.arc.deployment.ValidationPhaseBuildItem.ValidationErrorBuildItem;
import io.quarkus.arc.processor.BeanInfo;
import io.quarkus.bootstrap.classloading.QuarkusClassLoader;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.Produce;
import io.quarkus.deployment.builditem.CombinedIndexBuildItem;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.quarkus.smallrye.reactivemessaging.deployment.items.MediatorBuildItem;
import io.warrenmq.runtime.channel.attributes.ChannelSettings;
import io.warrenmq.runtime.channel.attributes.Direction;
import io.warrenmq.runtime.channel.plan.HandlerSignature;
import io.warrenmq.runtime.channel.plan.OwnedChannels;
import io.warrenmq.runtime.channel.startup.StartupChecks;
import io.warrenmq.runtime.codec.PayloadCodec;
import io.warrenmq.runtime.config.check.ConfigErrors;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jboss.jandex.JandexReflection;
import org.jboss.jandex.MethodInfo;

/** Fails the build with one error that lists each consumer that would lose or misread messages. */
class ChannelChecksProcessor {
  /** With a bean of one of these types, payload types can only be checked at start-up. */
  private static final Set<String> READING_HOOKS =
      Set.of(
          "io.smallrye.reactive.messaging.MessageConverter",
          "io.quarkus.jackson.ObjectMapperCustomizer",
          "com.fasterxml.jackson.databind.ObjectMapper");

  private static final String KOTLIN_MODULE = "com.fasterxml.jackson.module.kotlin.KotlinModule";

  /** Names properties as Quarkus's own mapper does. */
  private final PayloadCodec stockCodec =
      new PayloadCodec(new ObjectMapper().registerModule(new ParameterNamesModule()));

  /** Runs before ArC removes unused beans, such as one whose only channel method is inherited. */
  @BuildStep
  @Produce(BeanConfiguratorBuildItem.class)
  void check(
      OwnedChannelsBuildItem channels,
      BeanDiscoveryFinishedBuildItem beans,
      List<MediatorBuildItem> methods,
      CombinedIndexBuildItem index,
      BuildProducer<ValidationErrorBuildItem> validation) {
    ConfigErrors errors = ConfigErrors.ofChannels();
    boolean stockMapper =
        beans.getBeans().stream().noneMatch(ChannelChecksProcessor::changesReading)
            && index.getIndex().getAnnotations("io.quarkus.jackson.JacksonMixin").isEmpty();
    checkList(channels, errors);
    var inherited = new InheritedMethodsCheck(channels.owned(), methods, index.getComputingIndex());
    beans.beanStream().classBeans().forEach(bean -> inherited.check(bean, errors));
    channels
        .uses()
        .channels()
        .forEach(name -> channels.settings().checkConnectorNames(name, errors));
    for (ChannelUses.MethodUse use : channels.uses().readers) {
      if (channels.isWarrens(Direction.INCOMING, use.channel())) {
        HandlerSignature signature = new HandlerSignature(load(use.method()));
        signature.checkAck(errors);
        if (stockMapper) {
          checkReadable(signature.name(), signature.payloadType(), errors);
        }
      }
    }
    for (ChannelUses.Injection injection : channels.uses().injections) {
      if (injection.isStream() && channels.isWarrens(Direction.INCOMING, injection.channel())) {
        checkInjected(injection, channels, errors);
        if (stockMapper) {
          Type item = JandexReflection.loadType(injection.item());
          checkReadable(
              injection.point().getTargetInfo(), HandlerSignature.payloadOf(item), errors);
        }
      }
    }
    try {
      errors.throwIfAny();
    } catch (ConfigurationException all) {
      validation.produce(new ValidationErrorBuildItem(all));
    }
  }

  private static void checkList(OwnedChannelsBuildItem channels, ConfigErrors errors) {
    Set<String> known = channels.uses().channels();
    for (String channel : channels.owned().listed()) {
      OwnedChannels.checkListing(channel, channels.owned().listed(), channels.settings(), errors);
      if (!channel.equals(OwnedChannels.ALL) && !known.contains(channel)) {
        errors.add(
            "%s lists '%s', but the application's channels are %s"
                .formatted(OwnedChannels.LIST, channel, known));
      }
    }
  }

  private static void checkInjected(
      ChannelUses.Injection injection, OwnedChannelsBuildItem channels, ConfigErrors errors) {
    String channel = injection.channel();
    ChannelSettings settings = channels.settings();
    if (injection.isStreamOfPayloads()
        && !channels.uses().isBroadcast(channel)
        && !settings.isOn(channel, "broadcast")
        && !settings.isOn(channel, "temporary")) {
      OwnedChannels.refuseInjectedPayloads(injection.point().getTargetInfo(), channel, errors);
    }
  }

  private void checkReadable(String owner, Type payload, ConfigErrors errors) {
    HandlerSignature.abstractClassesIn(payload)
        .filter(type -> !isKnownToJackson(type))
        .forEach(type -> HandlerSignature.refuseAbstract(owner, type, errors));
    if (!QuarkusClassLoader.isClassPresentAtRuntime(KOTLIN_MODULE)) {
      StartupChecks.nothingIsLost(owner, payload, stockCodec, errors);
    }
  }

  /** Library types and annotated types are left to start-up, which can ask the real mapper. */
  private static boolean isKnownToJackson(Class<?> type) {
    return type.getName().matches("(java|com\\.fasterxml|io\\.vertx)\\..*")
        || Stream.<AnnotatedElement>concat(Stream.of(type), Stream.of(type.getDeclaredMethods()))
            .flatMap(element -> Stream.of(element.getAnnotations()))
            .map(Annotation::annotationType)
            .anyMatch(annotation -> annotation.getName().startsWith("com.fasterxml.jackson."))
        || Stream.<Class<?>>concat(
                Stream.of(type.getInterfaces()), Stream.ofNullable(type.getSuperclass()))
            .anyMatch(parent -> !parent.getName().startsWith("java.") && isKnownToJackson(parent));
  }

  private static boolean changesReading(BeanInfo bean) {
    return !bean.getBeanClass().toString().matches("io\\.(quarkus|smallrye)\\..*")
        && bean.getTypes().stream()
            .anyMatch(type -> READING_HOOKS.contains(type.name().toString()));
  }

  private static Method load(MethodInfo method) {
    Class<?>[] parameters =
        method.parameterTypes().stream()
            .map(JandexReflection::loadRawType)
            .toArray(Class<?>[]::new);
    try {
      return JandexReflection.loadClass(method.declaringClass())
          .getDeclaredMethod(method.name(), parameters);
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException(e);
    }
  }
}
