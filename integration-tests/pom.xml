<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.warrenmq</groupId>
    <artifactId>quarkus-warren-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>quarkus-warren-integration-tests</artifactId>
  <name>Warren - Integration tests</name>
  <packaging>pom</packaging>

  <modules>
    <module>interop</module>
    <module>example</module>
    <module>recipes</module>
    <module>tooling</module>
    <module>contract</module>
    <module>rabbitmq</module>
    <module>harness</module>
    <module>crash</module>
    <module>faults</module>
    <module>observability</module>
    <module>streams-tck</module>
    <module>benchmarks</module>
  </modules>

  <properties>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <profiles>
    <profile>
      <!-- It starts Quarkus once for each test class. -->
      <id>messaging-tck</id>
      <activation>
        <property>
          <name>tck</name>
        </property>
      </activation>
      <modules>
        <module>messaging-tck</module>
      </modules>
    </profile>
    <profile>
      <id>with-postgresql</id>
      <activation>
        <property>
          <name>postgresql</name>
        </property>
      </activation>
      <modules>
        <module>hibernate-reactive</module>
      </modules>
    </profile>
  </profiles>
</project>
