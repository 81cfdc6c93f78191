package io.warrenmq.deployment.channels;

import io.quarkus.arc.processor.BeanInfo;
import io.quarkus.arc.processor.BuiltinScope;
import io.quarkus.smallrye.reactivemessaging.deployment.items.MediatorBuildItem;
import io.warrenmq.runtime.channel.attributes.ChannelSettings;
import io.warrenmq.runtime.channel.attributes.Direction;
import io.warrenmq.runtime.channel.plan.OwnedChannels;
import io.warrenmq.runtime.config.check.ConfigErrors;
import io.warrenmq.runtime.support.Text;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.ConfigProvider;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Outgoing;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;

/**
 * Refuses an {@code @Incoming} or {@code @Outgoing} method that a bean inherits. Quarkus looks only
 * at the methods that a bean's own class declares, and silently ignores the others.
 */
record InheritedMethodsCheck(
    OwnedChannels owned, List<MediatorBuildItem> mediators, IndexView index) {

  void check(BeanInfo bean, ConfigErrors errors) {
    ClassInfo own = bean.getImplClazz();
    Set<ClassInfo> ancestors = new LinkedHashSet<>();
    addAncestors(own, ancestors);
    for (ClassInfo ancestor : ancestors) {
      for (MethodInfo method : ancestor.methods()) {
        List<String> channels = warrensChannels(method);
        if (!channels.isEmpty() && !method.isSynthetic() && isMissed(method, bean, ancestors)) {
          errors.add(
              ("%s#%s would never be called on the bean %s for %s, since Quarkus ignores inherited"
                      + " @Incoming and @Outgoing annotations. Override the method in the bean's"
                      + " class and move the annotations there")
                  .formatted(
                      ancestor.name(), method.name(), own.name(), String.join(", ", channels)));
        }
      }
    }
  }

  private void addAncestors(ClassInfo type, Set<ClassInfo> ancestors) {
    Stream.concat(Stream.ofNullable(type.superName()), type.interfaceNames().stream())
        .filter(name -> !name.toString().startsWith("java."))
        .flatMap(name -> Stream.ofNullable(index.getClassByName(name)))
        .filter(ancestors::add)
        .forEach(parent -> addAncestors(parent, ancestors));
  }

  /**
   * A superclass that is itself a bean runs the method on its own instance. That counts as intended
   * if it declares a scope and the subclass does not override the method, or if the subclass is a
   * mock.
   */
  private boolean isMissed(MethodInfo inherited, BeanInfo bean, Set<ClassInfo> ancestors) {
    List<MethodInfo> overrides =
        bean.getImplClazz().methods().stream().filter(it -> overrides(it, inherited)).toList();
    if (mediators.stream().map(MediatorBuildItem::getMethod).anyMatch(overrides::contains)) {
      return false;
    }
    List<BeanInfo> runners = runnersOf(inherited, ancestors);
    if (runners.isEmpty()) {
      return true;
    }
    return !bean.isAlternative()
        && (!overrides.isEmpty()
            || runners.stream().noneMatch(InheritedMethodsCheck::declaresScope));
  }

  /** The beans among the superclasses on which the method, or an override of it, runs. */
  private List<BeanInfo> runnersOf(MethodInfo inherited, Set<ClassInfo> ancestors) {
    return mediators.stream()
        .filter(it -> ancestors.contains(it.getMethod().declaringClass()))
        .filter(it -> overrides(it.getMethod(), inherited))
        .map(MediatorBuildItem::getBean)
        .toList();
  }

  /** Quarkus adds {@code @Dependent} to any class with a channel method and no scope. */
  private static boolean declaresScope(BeanInfo bean) {
    return !bean.getScope().getDotName().equals(BuiltinScope.DEPENDENT.getName())
        || bean.getImplClazz().hasDeclaredAnnotation(bean.getScope().getDotName());
  }

  /** The parameters' types are not compared, since those of a generic override differ. */
  private static boolean overrides(MethodInfo method, MethodInfo inherited) {
    return method.name().equals(inherited.name())
        && method.parametersCount() == inherited.parametersCount()
        && !method.isSynthetic();
  }

  private List<String> warrensChannels(MethodInfo method) {
    List<String> names = new ArrayList<>();
    for (Direction direction : Direction.values()) {
      Class<?> annotation = direction == Direction.INCOMING ? Incoming.class : Outgoing.class;
      ChannelUses.channels(method, annotation, index).stream()
          .filter(channel -> wouldBeWarrens(direction, channel))
          .forEach(channel -> names.add(Text.quote(channel)));
    }
    return names;
  }

  /** A channel that only an inherited method names was not discovered, so decide it here. */
  private boolean wouldBeWarrens(Direction direction, String channel) {
    ChannelSettings settings = new ChannelSettings(ConfigProvider.getConfig(), List.of(channel));
    return !settings.isForeign(direction, channel)
        && (owned.claimed().contains(channel)
            || settings.optsIn(channel)
            || (owned.byDefault() && !owned.listed().contains(channel)));
  }
}
