<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- Above the parent, not below it, so that importing it pins the versions of Reverbs and of nothing else. -->
  <groupId>io.reverbs</groupId>
  <artifactId>reverbs-bom</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>
  <description>The versions of the Reverbs libraries that belong together</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.reverbs</groupId>
        <artifactId>reverbs-config</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.reverbs</groupId>
        <artifactId>reverbs-verbs</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.reverbs</groupId>
        <artifactId>reverbs-engine</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.reverbs</groupId>
        <artifactId>reverbs-actors</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.reverbs</groupId>
        <artifactId>reverbs-streams</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.reverbs</groupId>
        <artifactId>reverbs-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>
</project>
