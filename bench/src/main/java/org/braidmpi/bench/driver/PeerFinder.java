package org.braidmpi.bench.driver;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.braidmpi.launcher.options.LaunchError;

/** Finds the C libraries of this machine, and builds the twin with each. */
public final class PeerFinder {
    /** Folders in which a peer is installed, in the form of PATH. */
    public static final String VARIABLE = "BRAID_BENCH_PEERS";

    private static final Pattern OPEN_MPI = Pattern.compile("\\((?:Open MPI|OpenRTE)\\) ((\\d+)\\S*)");
    private static final Pattern MPICH = Pattern.compile("HYDRA build details:\\s+Version:\\s+(\\S+)");

    /** Compilers and their launchers. Debian's own names come first: its plain ones may belong to two libraries. */
    private static final List<List<String>> TOOLS = List.of(
            List.of("mpicc.openmpi", "mpirun.openmpi"),
            List.of("mpicc.mpich", "mpiexec.mpich"),
            List.of("mpicc", "mpirun"));

    private final List<String> wanted;
    private final Map<String, Peer> found = new TreeMap<>();
    private final Set<Path> seen = new HashSet<>();

    private PeerFinder(List<String> wanted) {
        this.wanted = wanted;
    }

    /** Looks in the given folders, then in those of {@link #VARIABLE}, then on the PATH. No names means all peers. */
    public static List<Peer> find(List<Path> homes, List<String> names) throws IOException, InterruptedException {
        PeerFinder finder = new PeerFinder(names);
        for (Path home : Stream.concat(homes.stream(), foldersIn(VARIABLE)).toList()) {
            if (!finder.search(home.resolve("bin")) && !finder.search(home)) {
                throw new LaunchError("there is no mpicc and mpirun in " + home + " or in its bin");
            }
        }
        for (Path folder : foldersIn("PATH").toList()) {
            finder.search(folder);
        }
        for (String name : names) {
            if (!finder.found.containsKey(name)) {
                throw new LaunchError("the peer " + name
                        + " was not found. Peers are named like ompi4, ompi5 and mpich;"
                        + " give the folder of one that is not on the PATH with --peer-home or " + VARIABLE + ".");
            }
        }
        return List.copyOf(finder.found.values());
    }

    private static Stream<Path> foldersIn(String variable) {
        return Stream.of(System.getenv().getOrDefault(variable, "").split(File.pathSeparator))
                .filter(folder -> !folder.isEmpty())
                .map(Path::of);
    }

    private boolean search(Path folder) throws IOException, InterruptedException {
        boolean any = false;
        for (List<String> tools : TOOLS) {
            Path compiler = folder.resolve(tools.get(0)).toAbsolutePath();
            Path launcher = folder.resolve(tools.get(1)).toAbsolutePath();
            if (Files.isExecutable(compiler) && Files.isExecutable(launcher)) {
                any = true;
                if (seen.add(launcher.toRealPath())) {
                    add(compiler, launcher);
                }
            }
        }
        return any;
    }

    private void add(Path compiler, Path launcher) throws InterruptedException {
        try {
            String about = Session.outputOf(List.of(launcher.toString(), "--version"), Map.of());
            Matcher openMpi = OPEN_MPI.matcher(about);
            Matcher mpich = MPICH.matcher(about);
            boolean isOpenMpi = openMpi.find();
            if (!isOpenMpi && !mpich.find()) {
                return;
            }
            String name = isOpenMpi ? "ompi" + openMpi.group(2) : "mpich";
            String version = (isOpenMpi ? openMpi : mpich).group(1);
            if (!found.containsKey(name) && (wanted.isEmpty() || wanted.contains(name))) {
                found.put(name, new Peer(name, version, launcher, Twin.build(compiler, version)));
            }
        } catch (IOException e) {
            System.err.println("braid: warning: the peer of " + compiler + " is left out: " + e.getMessage());
        }
    }
}
