package org.braidmpi.system.rules;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.junit.jupiter.api.Assertions.assertFalse;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the layers and rules of docs/architecture.md. */
class LayersTest {
    /** A module, its own packages, and all else that it may use beside the JDK. */
    private static final String LAYERS = """
        core        | core        |
        bml         | bml         | core
        pml         | pml         | core bml
        rma         | rma         | core bml pml
        collectives | collectives | core bml pml
        runtime     | runtime     | core bml pml rma collectives com.lmax.disruptor.. org.HdrHistogram..
        mpi         | mpi..       | core bml pml rma collectives runtime
        mpj         | mpi.. mpjbuf.. mpjdev.. xdev.. | core bml pml collectives runtime
        btl-sm      | btl.sm      | core bml
        btl-tcp     | btl.tcp     | core bml
        btl-openib  | btl.openib  | core bml jnr.. com.kenai.jffi.. com.lmax.disruptor..
        launcher    | launcher    | core bml pml runtime mpi.. com.lmax.disruptor.. org.HdrHistogram..
        mpi-junit   | junit       | core bml runtime launcher mpi.. org.junit.. org.opentest4j..
        bench       | bench       | core launcher mpi.. picocli.. com.google.gson.. org.HdrHistogram..
        """;

    private static final String JDK =
            "java.. javax.. jdk.net.. jdk.jfr.. com.sun.management.. com.sun.source.. org.jspecify..";
    private static final Map<String, JavaClasses> MODULES = new HashMap<>();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = LAYERS)
    void dependenciesPointDown(String module, String own, String below) {
        classes()
                .should()
                .resideInAnyPackage(packages(own))
                .andShould()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(packages(own + " " + Objects.toString(below, "") + " " + JDK))
                .check(classesOf(module));
    }

    @Test
    void theExamplesUseOnlyThePublicApi() throws IOException {
        try (Stream<Path> files = Files.list(Lab.checkout().resolve("examples"))) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".java")).toList()) {
                assertFalse(Files.readString(file).contains("org.braidmpi"), file::toString);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"core", "bml", "pml", "rma", "collectives", "runtime", "btl-sm", "btl-tcp", "btl-openib"})
    void onlyRankSlotHasMutableStatics(String module) {
        fields().that()
                .areStatic()
                .and()
                .doNotHaveModifier(JavaModifier.SYNTHETIC)
                .and()
                .areNotDeclaredIn("org.braidmpi.runtime.RankSlot")
                .should()
                .beFinal()
                .check(classesOf(module));
    }

    /** In a Turkish locale the small form of I is not i. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = LAYERS)
    void caseIsNeverChangedByTheUsersLocale(String module) {
        noClasses()
                .should()
                .callMethod(String.class, "toLowerCase")
                .orShould()
                .callMethod(String.class, "toUpperCase")
                .check(classesOf(module));
    }

    @AfterAll
    static void forget() {
        MODULES.clear();
    }

    /** A name that ends in two dots stands for itself, and any other for a package of Braid's. */
    private static String[] packages(String names) {
        return Stream.of(names.split(" +"))
                .map(name -> name.endsWith("..") ? name : "org.braidmpi." + name + "..")
                .toArray(String[]::new);
    }

    /** Module by module, as both dialects are package mpi. */
    private static JavaClasses classesOf(String module) {
        ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
        return MODULES.computeIfAbsent(
                module,
                name -> new ClassFileImporter().importPath(Lab.checkout().resolve(name + "/target/classes")));
    }
}
