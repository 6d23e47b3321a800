<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.braidmpi</groupId>
    <artifactId>braid-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>braid-btl-ofi</artifactId>
  <description>EFA, Slingshot, Omni-Path and iWARP through libfabric</description>

  <dependencies>
    <dependency>
      <groupId>org.braidmpi</groupId>
      <artifactId>braid-rdma</artifactId>
    </dependency>
    <dependency>
      <groupId>org.braidmpi</groupId>
      <artifactId>braid-btl-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.braidmpi</groupId>
      <artifactId>braid-test-support</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- The system tests run whole jobs on the pretend library. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <!-- Even with maven.test.skip, which would otherwise leave the system tests unresolved. -->
              <skip>false</skip>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
