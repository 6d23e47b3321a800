package org.braidmpi.launcher.agent;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.launcher.placement.Binding;

/**
 * What one agent is to run.
 *
 * @param hosts the host of every rank of the job, in the form of {@link ProcessMapping}
 * @param variables for all ranks, over the agent's own
 * @param stdin the rank that reads standard input, {@link #ALL_RANKS} or {@link #NO_RANK}
 */
public record HostPlan(
        long jobId,
        byte[] secret,
        int size,
        int universeSize,
        String hosts,
        List<Program> programs,
        List<Start> starts,
        Map<String, String> variables,
        Binding binding,
        int stdin,
        boolean mergeStderr,
        boolean reportBindings,
        boolean verbose) {
    public static final int NO_RANK = -1;
    public static final int ALL_RANKS = -2;

    /** In a command, this stands for the agent's folder of shipped files. No real argument can hold it. */
    public static final String SHIPPED = "\0";

    /** If {@code folderRequired} is false and the host lacks the folder, the home folder is used. */
    public record Program(List<String> command, Map<String, String> variables, String folder, boolean folderRequired) {}

    /** One rank of this host. {@code cores} is the {@link CoreList} that a rank file gives it, or empty. */
    public record Start(int rank, int program, String cores) {}

    public byte[] encode() {
        FieldWriter out =
                new FieldWriter().longInteger(jobId).bytes(secret).integer(size).integer(universeSize);
        out.text(hosts).integer(programs.size());
        for (Program program : programs) {
            out.texts(program.command)
                    .map(program.variables)
                    .text(program.folder)
                    .flag(program.folderRequired);
        }
        out.integer(starts.size());
        for (Start start : starts) {
            out.integer(start.rank).integer(start.program).text(start.cores);
        }
        binding.writeTo(out.map(variables));
        return out.integer(stdin)
                .flag(mergeStderr)
                .flag(reportBindings)
                .flag(verbose)
                .toBytes();
    }

    static HostPlan decode(byte[] body) {
        FieldReader in = new FieldReader(body);
        return new HostPlan(
                in.longInteger(),
                in.bytes(),
                in.integer(),
                in.integer(),
                in.text(),
                readPrograms(in),
                readStarts(in),
                in.map(),
                Binding.read(in),
                in.integer(),
                in.flag(),
                in.flag(),
                in.flag());
    }

    /** The settings among the variables. */
    Settings settings() {
        Map<String, String> given = new HashMap<>();
        for (Map.Entry<String, String> variable : variables.entrySet()) {
            if (variable.getKey().startsWith(Settings.VARIABLE_PREFIX)) {
                given.put(variable.getKey().substring(Settings.VARIABLE_PREFIX.length()), variable.getValue());
            }
        }
        return Settings.of(given);
    }

    private static List<Program> readPrograms(FieldReader in) {
        List<Program> programs = new ArrayList<>();
        for (int left = in.integer(); left > 0; left--) {
            programs.add(new Program(in.texts(), in.map(), in.text(), in.flag()));
        }
        return programs;
    }

    private static List<Start> readStarts(FieldReader in) {
        List<Start> starts = new ArrayList<>();
        for (int left = in.integer(); left > 0; left--) {
            starts.add(new Start(in.integer(), in.integer(), in.text()));
        }
        return starts;
    }
}
