package org.braidmpi.system.rules;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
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
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.instance.Instance;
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
        base        | base        | com.kenai.jffi..
        datatype    | datatype    | base
        rte         | rte         | base org.HdrHistogram..
        bml         | bml         | base datatype rte
        pml         | pml         | base datatype rte bml
        osc         | osc         | base datatype rte bml pml
        collectives | collectives | base datatype rte bml pml
        runtime     | runtime     | base datatype rte bml pml osc collectives com.lmax.disruptor.. org.objectweb.asm..
        api/mpi     | mpi..       | base datatype runtime
        api/typed   | org.braidmpi training | base datatype collectives runtime mpi..
        api/mpj     | mpi.. mpjbuf.. mpjdev.. xdev.. | base datatype runtime
        btl-sm      | btl.sm      | base datatype rte bml
        btl-tcp     | btl.tcp     | base datatype rte bml com.kenai.jffi..
        rdma        | rdma        | base datatype rte bml
        btl-ofi     | btl.ofi     | base datatype rte bml rdma
        doctor      | doctor      | base rte bml rdma runtime launcher org.braidmpi
        btl-openib  | btl.openib  | base datatype rte bml rdma jnr.. com.kenai.jffi.. com.lmax.disruptor..
        launcher    | launcher    | base rte com.lmax.. org.HdrHistogram.. com.google.gson.. org.objectweb.asm..
        api/junit   | junit       | base rte bml runtime launcher org.braidmpi mpi.. org.junit.. org.opentest4j..
        bench       | bench       | base rte launcher org.braidmpi mpi.. picocli.. com.google.gson.. org.HdrHistogram..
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

    /** Between modules a cycle cannot be built. The dialects' own packages are those of the libraries they replace. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = LAYERS)
    void noPackagesImportEachOther(String module) {
        slices().matching("org.braidmpi.(**)")
                .should()
                .beFreeOfCycles()
                .allowEmptyShould(true)
                .check(classesOf(module));
    }

    @ParameterizedTest
    @ValueSource(strings = {"api/mpi", "api/mpj", "api/typed"})
    void aDialectLeavesTheLockAndTheErrorHandlersToTheServiceLayer(String module) {
        noClasses()
                .should()
                .callMethod(Rank.class, "enter", String.class)
                .orShould()
                .callMethod(Rank.class, "leave")
                .orShould()
                .callMethod(Rank.class, "failures")
                .orShould()
                .callMethod(Rank.class, "pml")
                .orShould()
                .callMethod(Rank.class, "progress")
                .check(classesOf(module));
    }

    @Test
    void nothingLooksTheTransportsUp() {
        noClasses().should().callMethod(Instance.class, "transports").check(classesOf("runtime"));
    }

    @Test
    void theExamplesUseOnlyThePublicApi() throws IOException {
        try (Stream<Path> files = Files.list(Lab.checkout().resolve("examples"))) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".java")).toList()) {
                assertFalse(Files.readString(file).matches("(?s).*org\\.braidmpi\\.[a-z].*"), file::toString);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "base",
                "datatype",
                "rte",
                "bml",
                "pml",
                "osc",
                "collectives",
                "runtime",
                "btl-sm",
                "btl-tcp",
                "rdma",
                "btl-ofi",
                "btl-openib"
            })
    void onlyRankSlotHasMutableStatics(String module) {
        fields().that()
                .areStatic()
                .and()
                .doNotHaveModifier(JavaModifier.SYNTHETIC)
                .and()
                .areNotDeclaredIn("org.braidmpi.runtime.instance.RankSlot")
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
                .map(name -> name.endsWith("..") || name.equals("org.braidmpi") ? name : "org.braidmpi." + name + "..")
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
