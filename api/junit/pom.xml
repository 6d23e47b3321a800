<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.braidmpi</groupId>
    <artifactId>braid-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>braid-mpi-junit</artifactId>
  <description>Runs a JUnit 5 test on several ranks</description>

  <dependencies>
    <dependency>
      <groupId>org.braidmpi</groupId>
      <artifactId>braid-mpi</artifactId>
    </dependency>
    <dependency>
      <groupId>org.braidmpi</groupId>
      <artifactId>braid-typed</artifactId>
    </dependency>
    <dependency>
      <groupId>org.braidmpi</groupId>
      <artifactId>braid-launcher</artifactId>
    </dependency>
    <dependency>
      <groupId>org.braidmpi</groupId>
      <artifactId>braid-btl-openib</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.braidmpi</groupId>
      <artifactId>braid-btl-ofi</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.braidmpi</groupId>
      <artifactId>braid-test-support</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
