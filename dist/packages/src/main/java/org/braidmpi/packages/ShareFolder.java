package org.braidmpi.packages;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Fills the folder share/, where man and bash-completion look when its sibling bin/ is on the PATH. */
public final class ShareFolder {
    private ShareFolder() {}

    public static void main(String[] arguments) throws Exception {
        Path share = Path.of(arguments[0]);
        List<SubcommandHelp> subcommands = SubcommandHelp.ofAll();
        write(share.resolve("man/man1/mpirun.1"), ManPages.mpirun());
        write(share.resolve("man/man1/mpiexec.1"), ManPages.mpirun());
        write(share.resolve("man/man1/mpijavac.1"), ManPages.mpijavac());
        for (String command : List.of("mpjrun.sh", "mpjboot", "mpjhalt")) {
            write(share.resolve("man/man1/" + command + ".1"), ManPages.mpjrun());
        }
        write(share.resolve("man/man1/braid.1"), ManPages.braid(subcommands));
        write(share.resolve("man/man7/braid-settings.7"), ManPages.settings());
        String completion = BashCompletion.script(subcommands);
        for (String command : List.of("braid", "mpirun", "mpiexec", "mpjrun.sh")) {
            write(share.resolve("bash-completion/completions").resolve(command), completion);
        }
    }

    private static void write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }
}
