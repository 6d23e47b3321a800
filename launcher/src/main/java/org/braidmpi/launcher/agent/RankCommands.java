package org.braidmpi.launcher.agent;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.launcher.jvm.ClassArchive;
import org.braidmpi.launcher.jvm.Installation;
import org.braidmpi.launcher.jvm.JavaCommand;
import org.braidmpi.launcher.jvm.MpjArguments;
import org.braidmpi.launcher.jvm.RankJvm;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.launcher.options.LaunchSettings;
import org.braidmpi.launcher.placement.Binding;
import org.braidmpi.launcher.placement.CoreList;
import org.braidmpi.launcher.placement.Level;
import org.braidmpi.rte.bootstrap.AgentBootstrap;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.braidmpi.rte.bootstrap.BootstrapFrame.Kind;
import org.braidmpi.rte.bootstrap.Welcome;
import org.jspecify.annotations.Nullable;

/** Works out the command, variables, folder and processors of each rank of one host. */
final class RankCommands {
    private final HostPlan plan;
    private final JobFolder folder;
    private final FrameSink launcher;
    private final String hostName = ThisHost.name();
    private final List<BitSet> bindings;
    private final int cores;
    private final @Nullable Debugging debugging;
    private final Map<Integer, ProcessBuilder> ofProgram = new HashMap<>();
    private final Map<Integer, List<String>> commands = new HashMap<>();

    RankCommands(HostPlan plan, JobFolder folder, FrameSink launcher) {
        this.plan = plan;
        this.folder = folder;
        this.launcher = launcher;
        boolean debugged = !plan.settings().get(LaunchSettings.DEBUG_RANK).isEmpty();
        debugging = debugged ? new Debugging(plan.settings(), plan.size()) : null;
        bindings = plan.binding().binds() || hasListedCores() ? bind() : List.of();
        BitSet used = new BitSet();
        for (BitSet cpus : bindings) {
            used.or(cpus);
        }
        // The JVM's count includes the affinity mask and the quota of the control group.
        int available = Runtime.getRuntime().availableProcessors();
        cores = used.isEmpty() ? available : Math.min(available, used.cardinality());
    }

    Map<Integer, Welcome> welcomes() {
        Map<Integer, Welcome> welcomes = new HashMap<>();
        for (HostPlan.Start start : plan.starts()) {
            welcomes.put(
                    start.rank(),
                    new Welcome(
                            plan.jobId(),
                            plan.secret(),
                            plan.size(),
                            plan.hosts(),
                            hostName,
                            cores,
                            start.program(),
                            plan.universeSize()));
        }
        return welcomes;
    }

    /** A builder that is good until the next call. */
    ProcessBuilder builderFor(int localRank) throws IOException {
        HostPlan.Start start = plan.starts().get(localRank);
        ProcessBuilder shared = ofProgram.get(start.program());
        if (shared == null) {
            shared = prepare(plan.programs().get(start.program()));
            ofProgram.put(start.program(), shared);
            commands.put(start.program(), shared.command());
        }
        shared.command(
                MpjArguments.forRank(Objects.requireNonNull(commands.get(start.program())), start.rank(), plan.size()));
        Map<String, String> environment = shared.environment();
        environment.put(AgentBootstrap.RANK_VARIABLE, Integer.toString(start.rank()));
        environment.put("OMPI_COMM_WORLD_RANK", Integer.toString(start.rank()));
        environment.put("OMPI_COMM_WORLD_LOCAL_RANK", Integer.toString(localRank));
        environment.put("OMPI_COMM_WORLD_NODE_RANK", Integer.toString(localRank));
        String who = "rank " + start.rank() + " on " + hostName;
        if (!bindings.isEmpty()) {
            shared.command().set(2, Topology.format(bindings.get(localRank)));
        }
        if (plan.reportBindings()) {
            notice(who
                    + (bindings.isEmpty()
                            ? " is not bound"
                            : " is bound to processors " + shared.command().get(2)));
        }
        if (plan.verbose()) {
            notice(who + " runs " + String.join(" ", shared.command()));
        }
        return debugging != null && debugging.covers(start.rank()) ? suspended(shared, who, debugging) : shared;
    }

    private ProcessBuilder suspended(ProcessBuilder rank, String who, Debugging debugger) throws IOException {
        int program = bindings.isEmpty() ? 0 : 3;
        boolean java =
                List.of("java", "java.exe").contains(new File(rank.command().get(program)).getName());
        String address = debugger.takeAddress();
        notice(who + " waits for a debugger at " + address);
        return Debugging.suspended(rank, java ? program : -1, address);
    }

    private ProcessBuilder prepare(HostPlan.Program program) throws IOException {
        File working = new File(program.folder());
        if (!working.isDirectory() || !working.canExecute()) {
            if (program.folderRequired()) {
                throw new LaunchError(1, "cannot enter the working folder " + working + " on " + hostName);
            }
            working = new File(System.getenv().getOrDefault("HOME", System.getProperty("user.home")));
        }
        folder.placePreloaded(working);
        ProcessBuilder builder = new ProcessBuilder().directory(working).redirectErrorStream(plan.mergeStderr());
        Map<String, String> environment = builder.environment();
        setVariables(environment, program);
        environment.put("PWD", working.getPath());
        List<String> command = new ArrayList<>();
        for (String word : program.command()) {
            command.add(word.replace(HostPlan.SHIPPED, folder.shipped().toString()));
        }
        JavaCommand java = JavaCommand.parse(command, working);
        if (java != null) {
            command = new RankJvm(environment, working, plan.settings())
                    .complete(
                            java,
                            plan.starts().size(),
                            cores,
                            plan.starts().size() == plan.size(),
                            folder.path().toFile());
        }
        command.set(0, find(command.get(0), environment, working));
        if (java == null && plan.size() > 1) {
            NativePrograms.refuseOtherMpi(command.get(0), environment);
        }
        if (!bindings.isEmpty()) {
            command.addAll(0, List.of(Objects.requireNonNull(taskset()).getPath(), "-c", ""));
        }
        return builder.command(command);
    }

    private void setVariables(Map<String, String> environment, HostPlan.Program program) {
        Installation.restoreLocale(environment);
        environment.remove(ClassArchive.VARIABLE);
        environment.putAll(plan.variables());
        environment.putAll(program.variables());
        if (debugging != null) {
            Debugging.adjust(environment);
        }
        for (String name : List.copyOf(environment.keySet())) {
            if (name.startsWith("PMI_") || name.startsWith("PMIX_")) {
                environment.remove(name);
            }
        }
        if (System.getProperty("os.name", "").equals("Linux")) {
            // The JVM keeps SIGUSR2 for itself unless it is given another signal, and crashes when mpirun forwards one.
            environment.putIfAbsent("_JAVA_SR_SIGNUM", "60");
        }
        environment.put(AgentBootstrap.SOCKET_VARIABLE, folder.socket().toString());
        // For a java that a script starts.
        environment.put("BRAID_CLASSPATH", Installation.rankClassPath());
        environment.put("OMPI_COMM_WORLD_SIZE", Integer.toString(plan.size()));
        environment.put(
                "OMPI_COMM_WORLD_LOCAL_SIZE", Integer.toString(plan.starts().size()));
        environment.put("OMPI_UNIVERSE_SIZE", Integer.toString(plan.universeSize()));
    }

    private String find(String name, Map<String, String> environment, File working) {
        File found = Installation.findProgram(name, environment, working);
        if (found == null) {
            throw new LaunchError(
                    LaunchError.NOT_FOUND, "the program " + name + " was not found on " + hostName + javaAdvice(name));
        }
        if (!found.canExecute() || NativePrograms.needsJava(found)) {
            throw new LaunchError(
                    LaunchError.CANNOT_EXECUTE,
                    "the program " + name + " on " + hostName + " is not executable" + javaAdvice(name));
        }
        return found.getPath();
    }

    private static String javaAdvice(String name) {
        if (name.endsWith(".jar")) {
            return ". Write: java -jar " + name;
        }
        String className =
                name.replaceFirst("^\\./", "").replaceFirst("\\.class$", "").replace('/', '.');
        boolean namesClass = name.endsWith(".class") || className.matches("(\\w+\\.)*\\p{Lu}[\\w$]*");
        return namesClass ? ". If it is a Java class, write: java " + className : "";
    }

    private boolean hasListedCores() {
        for (HostPlan.Start start : plan.starts()) {
            if (!start.cores().isEmpty()) {
                return true;
            }
        }
        return false;
    }

    private List<BitSet> bindAsListed(Topology topology) {
        List<BitSet> bound = new ArrayList<>();
        for (HostPlan.Start start : plan.starts()) {
            BitSet cpus = topology.processorsOf(CoreList.parse(start.cores()));
            if (cpus == null) {
                throw new LaunchError("the rank file gives rank " + start.rank() + " slot=" + start.cores() + ", but "
                        + hostName + " offers " + topology.parts(Level.CORE).size() + " cores in "
                        + topology.parts(Level.SOCKET).size() + " sockets, each counted from 0");
            }
            bound.add(cpus);
        }
        return bound;
    }

    private List<BitSet> bind() {
        Binding binding = plan.binding();
        BitSet usable = ThisHost.allowedCpus();
        if (usable.isEmpty() || taskset() == null) {
            notice("ranks on " + hostName + " are not bound, as that needs Linux and the program taskset");
            return List.of();
        }
        if (!binding.cpuSet().isEmpty()) {
            String allowed = Topology.format(usable);
            usable.and(ThisHost.parseCpuList(binding.cpuSet()));
            if (usable.isEmpty()) {
                throw new LaunchError(
                        "--cpu-set is " + binding.cpuSet() + ", but " + hostName + " offers only " + allowed);
            }
        }
        Topology topology = Topology.ofThisHost(usable);
        if (hasListedCores()) {
            return bindAsListed(topology);
        }
        int ranks = plan.starts().size();
        List<BitSet> bound = topology.bind(binding, ranks);
        if (!bound.isEmpty()) {
            return bound;
        }
        notice("--bind-to is not applied on " + hostName + ", where " + ranks + " ranks would have to share processors "
                + Topology.format(usable) + ". Add :overload-allowed to bind them anyway.");
        return binding.cpuSet().isEmpty() ? List.of() : Collections.nCopies(ranks, usable);
    }

    private static @Nullable File taskset() {
        return Installation.findProgram("taskset", System.getenv(), new File("/usr/bin"));
    }

    private void notice(String text) {
        launcher.send(BootstrapFrame.of(Kind.NOTICE, 0, 0, text));
    }
}
