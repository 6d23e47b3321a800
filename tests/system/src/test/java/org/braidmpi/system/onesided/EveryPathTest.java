package org.braidmpi.system.onesided;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The same checks on copies in shared memory, on messages, and on both in one window. */
class EveryPathTest {
    @ParameterizedTest
    @CsvSource({
        "SM,ALLOCATED",
        "SM,SHARED",
        "SM,LIBRARY_BUFFER",
        "SM,DIRECT_BUFFER",
        "SM,ARRAY",
        "SM,DYNAMIC",
        "TCP,ALLOCATED",
        "TCP,SHARED",
        "TCP,ARRAY",
        "TCP,DYNAMIC",
        "TWO_HOSTS,ALLOCATED",
        "TWO_HOSTS,LIBRARY_BUFFER",
        "ROUGH,DIRECT_BUFFER",
        "ROUGH,DYNAMIC"
    })
    void everyMethodWorks(Jobs job, WindowKind kind) {
        job.run(() -> AllChecks.run(kind, 10));
    }
}
