package org.braidmpi.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.braidmpi.bench.driver.Contenders;
import org.braidmpi.bench.driver.Peer;
import org.braidmpi.bench.driver.PeerFinder;
import picocli.CommandLine.Option;

/** Whom Braid is compared with. */
final class PeerOptions {
    @Option(
            names = "--peers",
            split = ",",
            paramLabel = "NAME",
            description = "Only these of ompi4, ompi5 and mpich, or none (default: all that are found).")
    private List<String> names = new ArrayList<>();

    @Option(
            names = "--peer-home",
            paramLabel = "DIR",
            description = "Where a peer that is not on the PATH is installed; also " + PeerFinder.VARIABLE + ".")
    private List<Path> homes = new ArrayList<>();

    @Option(
            names = "--against",
            paramLabel = "OPTIONS",
            description = "Compare with Braid under further mpirun options, and with no peer unless one is named:"
                    + " --against='--mca pml_eager_limit 0'. Or with the Braid that is built in another folder.")
    private List<String> variants = new ArrayList<>();

    @Option(
            names = {"-v", "--verbose"},
            description = "Show every contender's figure in every round.")
    boolean verbose;

    Contenders field(RunOptions run) throws IOException, InterruptedException {
        return field(run, false);
    }

    /** With {@code againstMpi}, Braid itself is a rival, with no further options. */
    Contenders field(RunOptions run, boolean againstMpi) throws IOException, InterruptedException {
        List<List<String>> rivals = new ArrayList<>(againstMpi ? List.of(Contenders.PLAIN) : List.of());
        variants.forEach(text -> rivals.add(RunOptions.words(List.of(text))));
        boolean alone = names.equals(List.of("none")) || (names.isEmpty() && !rivals.isEmpty());
        List<Peer> peers = alone ? List.of() : PeerFinder.find(homes, names);
        if (peers.isEmpty() && !alone) {
            System.err.println("braid: found neither Open MPI nor MPICH with its mpicc, so Braid runs alone");
        }
        return run.field(rivals, peers);
    }
}
