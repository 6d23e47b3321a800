package org.braidmpi.dist;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.ModuleVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Makes braid.jar a module, as the last step of its build. The descriptor is written from the jar, so that its services
 * cannot fall behind those in META-INF.
 */
public final class AddModuleInfo {
    private static final String SERVICES = "META-INF/services/";
    private static final List<String> EXPORTED = List.of("org/braidmpi", "mpi");
    private static final List<String> REQUIRED =
            List.of("java.logging", "java.management", "jdk.management", "jdk.net", "jdk.unsupported");

    private AddModuleInfo() {}

    /** Takes the jar and the version. */
    public static void main(String[] arguments) throws IOException {
        Path jar = Path.of(arguments[0]);
        Path copy = Path.of(arguments[0] + ".new");
        try (ZipFile in = new ZipFile(jar.toFile());
                ZipOutputStream out = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(copy)))) {
            List<? extends ZipEntry> entries = in.stream().toList();
            for (ZipEntry entry : entries) {
                add(out, entry.getName(), entry, in.getInputStream(entry).readAllBytes());
            }
            add(out, "module-info.class", entries.get(0), descriptor(in, arguments[1]));
        }
        Files.move(copy, jar, StandardCopyOption.REPLACE_EXISTING);
    }

    private static void add(ZipOutputStream out, String name, ZipEntry ofTime, byte[] bytes) throws IOException {
        ZipEntry entry = new ZipEntry(name);
        entry.setTimeLocal(ofTime.getTimeLocal());
        out.putNextEntry(entry);
        out.write(bytes);
    }

    private static byte[] descriptor(ZipFile jar, String version) throws IOException {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(Opcodes.V17, Opcodes.ACC_MODULE, "module-info", null, null, null);
        // It is open because jnr-ffi's generated classes lie outside it, and must reach its own.
        ModuleVisitor module = writer.visitModule("org.braidmpi", Opcodes.ACC_OPEN, version);
        module.visitRequire("java.base", Opcodes.ACC_MANDATED, null);
        REQUIRED.forEach(name -> module.visitRequire(name, 0, null));
        EXPORTED.forEach(name -> module.visitExport(name, 0));
        for (ZipEntry entry : jar.stream()
                .filter(each -> each.getName().startsWith(SERVICES) && !each.isDirectory())
                .toList()) {
            String service = entry.getName().substring(SERVICES.length()).replace('.', '/');
            String providers = new String(jar.getInputStream(entry).readAllBytes(), StandardCharsets.UTF_8);
            module.visitUse(service);
            module.visitProvide(
                    service,
                    providers
                            .replace('.', '/')
                            .lines()
                            .filter(line -> !line.isBlank())
                            .distinct()
                            .toArray(String[]::new));
        }
        return writer.toByteArray();
    }
}
