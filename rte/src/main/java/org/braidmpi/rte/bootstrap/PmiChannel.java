package org.braidmpi.rte.bootstrap;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** The lines of PMI-1, each of {@code key=value} words, on the socket that the launcher gave to this process. */
public final class PmiChannel {
    /** Slurm sends its mapping of ranks to hosts as one line, of up to a dozen bytes for each rank. */
    private static final int LONGEST_LINE = 16 << 20;

    private static final int CONNECT_MS = 30_000;

    private final InputStream in;
    private final OutputStream out;

    public PmiChannel(InputStream in, OutputStream out) {
        this.in = new BufferedInputStream(in);
        this.out = out;
    }

    static PmiChannel ofDescriptor(int number) throws IOException {
        // A rank's child inherits the variable without the socket, and the number may then mean any file.
        Path link = Path.of("/proc/self/fd/" + number);
        if (Files.isDirectory(Path.of("/proc/self/fd"))
                && !(Files.isSymbolicLink(link)
                        && Files.readSymbolicLink(link).toString().startsWith("socket:"))) {
            throw new IOException("PMI_FD is " + number + ", but this process did not inherit that socket");
        }
        FileDescriptor descriptor = descriptor(number);
        return new PmiChannel(new FileInputStream(descriptor), new FileOutputStream(descriptor));
    }

    static PmiChannel ofAddress(String hostAndPort) throws IOException {
        int colon = hostAndPort.lastIndexOf(':');
        Socket socket = new Socket();
        socket.setTcpNoDelay(true);
        String host = hostAndPort.substring(0, Math.max(colon, 0));
        socket.connect(new InetSocketAddress(host, Integer.parseInt(hostAndPort.substring(colon + 1))), CONNECT_MS);
        return new PmiChannel(socket.getInputStream(), socket.getOutputStream());
    }

    /** In one write, as Slurm takes each read for one command. */
    synchronized void write(String line) throws IOException {
        out.write((line + "\n").getBytes(StandardCharsets.US_ASCII));
    }

    public Map<String, String> read() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException("the launcher closed the connection");
            }
            if (line.append((char) next).length() > LONGEST_LINE) {
                throw new IOException("the launcher sent a line of more than " + LONGEST_LINE + " bytes");
            }
        }
        Map<String, String> words = new LinkedHashMap<>();
        for (String word : line.toString().strip().split(" ")) {
            int equals = word.indexOf('=');
            if (equals > 0) {
                words.put(word.substring(0, equals), word.substring(equals + 1));
            }
        }
        return words;
    }

    /** Java has no public way to a descriptor by its number. Serialization's way to a constructor needs no flag. */
    private static FileDescriptor descriptor(int number) throws IOException {
        try {
            Field field = FileDescriptor.class.getDeclaredField("fd");
            if (field.trySetAccessible()) {
                FileDescriptor descriptor = new FileDescriptor();
                field.setInt(descriptor, number);
                return descriptor;
            }
            Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
            Object constructor = factory.getMethod("newConstructorForSerialization", Class.class, Constructor.class)
                    .invoke(
                            factory.getMethod("getReflectionFactory").invoke(null),
                            FileDescriptor.class,
                            FileDescriptor.class.getDeclaredConstructor(int.class));
            return (FileDescriptor) ((Constructor<?>) constructor).newInstance(number);
        } catch (ReflectiveOperationException | RuntimeException e) {
            throw new IOException(
                    "this JVM cannot use PMI_FD; give java the option --add-opens java.base/java.io=ALL-UNNAMED", e);
        }
    }
}
