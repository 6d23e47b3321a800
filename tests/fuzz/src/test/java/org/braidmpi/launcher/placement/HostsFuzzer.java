package org.braidmpi.launcher.placement;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.braidmpi.fuzz.Fuzzer;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.launcher.options.TextLine;

/** Host files, and the lists of Slurm and LSF. No name is looked up. What passes must be safe to give to ssh. */
public final class HostsFuzzer implements Fuzzer {
    @Override
    public void feed(byte[] input) {
        byte[] bytes = Fuzzer.rest(input);
        String[] texts = (new String(bytes, StandardCharsets.UTF_8) + "\n").split("\n", 2);
        List<Host> hosts;
        try {
            hosts = switch (Fuzzer.choice(input, 3)) {
                case 0 -> HostFile.parse(TextLine.parse("hosts", bytes), 1);
                case 1 ->
                    Allocation.of(Map.of(
                            "SLURM_JOB_ID",
                            "1",
                            "SLURM_JOB_NODELIST",
                            texts[0],
                            "SLURM_TASKS_PER_NODE",
                            texts[1].strip()));
                default -> Allocation.of(Map.of("LSB_JOBID", "1", "LSB_MCPU_HOSTS", texts[0]));
            };
        } catch (LaunchError refusal) {
            assertEquals(LaunchError.USAGE, refusal.status());
            return;
        }
        for (Host host : HostList.merge(hosts).values()) {
            assertTrue(host.name().matches("[\\w.:%][\\w.:%-]*"), host::toString);
            assertTrue(host.user().matches("(?!-)[\\w.@\\\\-]*"), host::toString);
            assertTrue(host.slots() >= 1 && host.slots() <= host.maxSlots(), host::toString);
            assertTrue(host.port() >= 0 && host.port() <= 65_535, host::toString);
        }
    }

    @Override
    public List<byte[]> samples() {
        String file = "a slots=2 max_slots=4 # one\nme@b:3 port=22\n/* c\n*/ [::1]:2 user=x\na cpu = 1 // again\n";
        return List.of(
                Fuzzer.choosing(0, file.getBytes(StandardCharsets.UTF_8)),
                Fuzzer.choosing(0, file.getBytes(StandardCharsets.UTF_16)),
                Fuzzer.choosing(1, "n[01-03,07],gpu[1-2]x[3]\n2(x5),1".getBytes(StandardCharsets.UTF_8)),
                Fuzzer.choosing(2, "a 2 b 4".getBytes(StandardCharsets.UTF_8)));
    }
}
