name: Warren
artifact: ${project.groupId}:${project.artifactId}:${project.version}
metadata:
  short-name: warren
  keywords: [messaging, queue, broker, delay, retry, dead-letter, jobs, embedded, amqp, rabbitmq]
  categories: [messaging]
  status: preview
  config: [quarkus.warren., mp.messaging.]
  codestart:
    name: warren
    languages: [java]
    artifact: io.warrenmq:quarkus-warren:codestarts:jar:${project.version}
