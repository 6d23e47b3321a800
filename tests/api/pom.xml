<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.braidmpi</groupId>
    <artifactId>braid-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>braid-api-tests</artifactId>
  <description>The tests of package mpi. They use mpi-junit, which depends on that package</description>

  <dependencies>
    <dependency>
      <groupId>org.braidmpi</groupId>
      <artifactId>braid-mpi-junit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.braidmpi</groupId>
      <artifactId>braid-test-support</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.braidmpi</groupId>
      <artifactId>braid-btl-openib</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.braidmpi</groupId>
      <artifactId>braid-btl-ofi</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
