<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>braid-mpi-junit</id>
  <formats>
    <format>jar</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <moduleSets>
    <moduleSet>
      <useAllReactorProjects>true</useAllReactorProjects>
      <includes>
        <include>org.braidmpi:braid-mpi-junit</include>
        <include>org.braidmpi:braid-launcher</include>
      </includes>
      <sources>
        <includeModuleDirectory>false</includeModuleDirectory>
        <fileSets>
          <fileSet>
            <directory>src/main/java</directory>
            <outputDirectory />
            <fileMode>0644</fileMode>
            <directoryMode>0755</directoryMode>
          </fileSet>
        </fileSets>
      </sources>
    </moduleSet>
  </moduleSets>
</assembly>
