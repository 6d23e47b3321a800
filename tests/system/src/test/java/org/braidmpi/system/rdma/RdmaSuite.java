package org.braidmpi.system.rdma;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.braidmpi.system.harness.Launch;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.ClassNameFilter;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** The process that {@link RdmaTest} starts where there is a device. It prints a verdict after each test's output. */
final class RdmaSuite implements TestExecutionListener {
    static final String PASSED = "PASSED ";
    static final String FAILED = "FAILED ";

    /** The property that gives the load tests their full size, which adds three minutes under emulation. */
    static final String FULL_LOAD = "rdma.fullLoad";

    /** Under emulation, compiling twice costs more than it saves. */
    static final List<String> QUICK_JVM = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData");

    private long started;

    /** An mpirun that is fit for the guest, to which a test adds its options and program. */
    static Launch mpirun(String... options) {
        return Launch.mpirun("--mca", "jvm_class_archive", "false", "--mca", "plm_host_timeout", "0")
                .with(options)
                .javaOptions(QUICK_JVM.toArray(String[]::new))
                .limit(Duration.ofMinutes(8));
    }

    public static void main(String[] arguments) {
        Pattern only = Pattern.compile(arguments[0]);
        PostDiscoveryFilter chosen = test ->
                FilterResult.includedIf(only.matcher(name(test.getSource())).find());
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(DiscoverySelectors.selectPackage(RdmaSuite.class.getPackageName()))
                                .filters(ClassNameFilter.includeClassNamePatterns(".*OnRdma"))
                                .filters(EngineFilter.includeEngines("junit-jupiter"), chosen)
                                .configurationParameter("junit.jupiter.execution.timeout.default", "10m")
                                .build(),
                        new RdmaSuite());
    }

    private static String name(Optional<TestSource> source) {
        return source.orElse(null) instanceof MethodSource method
                ? method.getJavaClass().getSimpleName() + "." + method.getMethodName()
                : "set-up";
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        started = System.nanoTime();
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        boolean passed = result.getStatus() != TestExecutionResult.Status.FAILED;
        if (test.isTest() || !passed) {
            result.getThrowable().ifPresent(failure -> failure.printStackTrace(System.out));
            long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - started);
            System.out.println((passed ? PASSED : FAILED) + name(test.getSource()) + " in " + millis + " ms");
        }
    }
}
