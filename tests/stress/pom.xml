<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.braidmpi</groupId>
    <artifactId>braid-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>braid-stress-tests</artifactId>
  <description>jcstress tests of every claim about memory ordering</description>

  <dependencies>
    <dependency>
      <groupId>org.braidmpi</groupId>
      <artifactId>braid-btl-sm</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jcstress</groupId>
      <artifactId>jcstress-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.braidmpi</groupId>
      <artifactId>braid-test-support</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.braidmpi</groupId>
      <artifactId>braid-rdma</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.braidmpi</groupId>
      <artifactId>braid-osc</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.braidmpi</groupId>
      <artifactId>braid-collectives</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <annotationProcessors>
                <processor>org.openjdk.jcstress.infra.processors.JCStressTestProcessor</processor>
              </annotationProcessors>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
