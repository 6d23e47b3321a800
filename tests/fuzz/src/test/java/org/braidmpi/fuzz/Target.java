package org.braidmpi.fuzz;

import java.nio.file.Path;
import java.util.Locale;
import java.util.function.Supplier;
import org.braidmpi.btl.tcp.FrameFuzzer;
import org.braidmpi.datatype.type.DatatypeFuzzer;
import org.braidmpi.launcher.options.SettingsFuzzer;
import org.braidmpi.launcher.placement.HostsFuzzer;
import org.braidmpi.rte.bootstrap.BootstrapFuzzer;
import org.braidmpi.rte.bootstrap.PmiFuzzer;
import org.braidmpi.rte.control.HandshakeFuzzer;
import org.braidmpi.testing.Lab;

/** The fuzzers by name. */
enum Target {
    FRAMES(FrameFuzzer::new),
    HANDSHAKE(HandshakeFuzzer::new),
    BOOTSTRAP(BootstrapFuzzer::new),
    PMI(PmiFuzzer::new),
    HOSTS(HostsFuzzer::new),
    SETTINGS(SettingsFuzzer::new),
    DATATYPES(DatatypeFuzzer::new);

    final Supplier<Fuzzer> fuzzer;

    Target(Supplier<Fuzzer> fuzzer) {
        this.fuzzer = fuzzer;
    }

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** The inputs that once showed a fault, one a file. */
    Path findings() {
        return Lab.checkout().resolve("tests/fuzz/src/test/findings").resolve(label());
    }
}
