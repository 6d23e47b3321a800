package org.braidmpi.rte.bootstrap;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.ffi.Libc;
import org.braidmpi.base.ffi.NativeLibrary;
import org.braidmpi.base.settings.Settings;
import org.jspecify.annotations.Nullable;

/** Finds libpmix. Any version from 3 on will do, and it need not be the launcher's own. */
final class PmixLibrary {
    private static final String NAME = "libpmix.so.2";

    private PmixLibrary() {}

    static NativeLibrary load(Map<String, String> environment, Settings settings) throws Unavailable {
        Libc.require();
        String remedy =
                "name the file in the setting " + BootstrapSettings.PMIX_LIBRARY.name() + ", or use `srun --mpi=pmi2`";
        String given = settings.get(BootstrapSettings.PMIX_LIBRARY);
        try {
            return NativeLibrary.load(given.isEmpty() ? NAME : given, remedy);
        } catch (Unavailable e) {
            String found = given.isEmpty() ? search(environment) : null;
            if (found == null) {
                throw e;
            }
            return NativeLibrary.load(found, remedy);
        }
    }

    /** A launcher in a private prefix has it loaded, or keeps it beside itself. */
    private static @Nullable String search(Map<String, String> environment) {
        List<String> places = new ArrayList<>();
        for (Optional<ProcessHandle> ancestor = ProcessHandle.current().parent();
                ancestor.isPresent();
                ancestor = ancestor.get().parent()) {
            try (Stream<String> maps =
                    Files.lines(Path.of("/proc/" + ancestor.get().pid() + "/maps"), StandardCharsets.ISO_8859_1)) {
                maps.filter(line -> line.contains("/" + NAME))
                        .forEach(line -> places.add(line.substring(line.indexOf('/'))));
            } catch (IOException | UncheckedIOException e) {
                // It is another user's, or has ended.
            }
        }
        for (String folder : environment.getOrDefault("PATH", "").split(":", -1)) {
            if (folder.startsWith("/") && new File(folder, "mpirun").exists()) {
                places.addAll(List.of(folder + "/../lib/" + NAME, folder + "/../lib64/" + NAME));
            }
        }
        return places.stream()
                .filter(place -> new File(place).exists())
                .findFirst()
                .orElse(null);
    }
}
