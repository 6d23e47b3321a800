package org.braidmpi.launcher.job;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VerdictTest {
    /** Each event is KIND:rank:number, and ranks 0 and 1 have called Init. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "END:0:0 END:1:0 EXITED:0:0 EXITED:1:0 | 0 | ''",
                "ABORT:0:1 VANISHED:1:0 EXITED:1:137 | 137 | rank 1 on b was killed by signal 9 (SIGKILL), status 137",
                "READY:1:0 VANISHED:1:0 ABORT:0:1 EXITED:0:1 EXITED:1:3 | 3 | rank 1 on b exited with status 3"
                        + " without calling"
                        + " MPI.Finalize",
                "READY:1:0 ABORT:0:7 VANISHED:1:0 EXITED:1:0 | 7 | aborted",
                "READY:1:0 VANISHED:1:0 EXITED:1:0 | 0 | ''",
                "READY:1:1 VANISHED:1:0 EXITED:1:0 END:0:0 EXITED:0:0 | 0 | ''",
                "READY:1:0 VANISHED:1:0 EXITED:1:0 END:0:0 EXITED:0:0 | 1 | rank 1 on b exited without calling"
                        + " MPI.Finalize. To allow that, give --mca orte_allowed_exit_without_sync true",
                "ABORT:0:0 ABORT:1:1 | 0 | aborted",
                "VANISHED:1:0 | 1 | rank 1 on b exited without calling MPI.Finalize",
                "END:0:0 END:1:0 EXITED:1:2 EXITED:0:5 | 2 | rank 1 on b exited with status 2",
                "END:0:0 END:1:0 EXITED:1:0 BEGIN:0:0 | 1 | rank 1 on b exited without calling MPI.Init again, for"
                        + " which other ranks wait"
            })
    void theDeepestOfTheFirstCausesStands(String events, int status, String message) {
        JobOutcome verdict = new JobOutcome();
        verdict.launched(List.of("a", "b"));
        for (String event : ("BEGIN:0:0 BEGIN:1:0 " + events).split(" ")) {
            String[] parts = event.split(":");
            verdict.take(
                    BootstrapFrame.of(
                            BootstrapFrame.Kind.valueOf(parts[0]),
                            Integer.parseInt(parts[1]),
                            Integer.parseInt(parts[2]),
                            "aborted"),
                    0);
        }
        assertEquals(status, verdict.status());
        assertEquals(message, verdict.message());
        assertEquals(message.isEmpty(), verdict.due() == JobOutcome.NEVER);
    }
}
