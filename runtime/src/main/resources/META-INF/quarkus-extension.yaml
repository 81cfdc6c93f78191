name: Warren
artifact: ${project.groupId}:${project.artifactId}:${project.version}
metadata:
  keywords: [messaging, queue, broker, delay, retry, embedded]
  categories: [messaging]
  status: preview
  config: [quarkus.warren., mp.messaging.]
