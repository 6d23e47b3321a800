<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.braidmpi</groupId>
    <artifactId>braid-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>braid-doctor</artifactId>
  <description>Checks the hosts of a job and the network between them</description>

  <dependencies>
    <dependency>
      <groupId>org.braidmpi</groupId>
      <artifactId>braid-launcher</artifactId>
    </dependency>
    <dependency>
      <groupId>org.braidmpi</groupId>
      <artifactId>braid-typed</artifactId>
    </dependency>
    <dependency>
      <groupId>org.braidmpi</groupId>
      <artifactId>braid-rdma</artifactId>
    </dependency>
    <dependency>
      <groupId>org.braidmpi</groupId>
      <artifactId>braid-test-support</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
