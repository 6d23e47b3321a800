package org.braidmpi.launcher.job;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.braidmpi.base.codec.FieldWriter;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.braidmpi.rte.bootstrap.BootstrapFrame.Kind;
import org.jspecify.annotations.Nullable;

/** The files that one agent gets before it starts its ranks, sent a piece at a time. */
final class Shipment {
    private static final int PIECE = 256 * 1024;

    /** More than this is a home folder that became the class path by accident, or a loop of links. */
    private static final int MOST_FILES = 50_000;

    private final Deque<Item> items;
    private @Nullable InputStream open;

    /** A file or an empty folder on disk, or else a file's bytes, with its name in the agent's folder. */
    record Item(String name, @Nullable File file, byte[] bytes) {
        /** Adds a file, or all in a folder. */
        static void addTree(String name, File file, List<Item> items) {
            if (items.size() > MOST_FILES) {
                throw new LaunchError("more than " + MOST_FILES + " files would be shipped, such as " + file
                        + ". Name a jar or a smaller folder.");
            }
            File[] children = file.listFiles();
            if (children == null || children.length == 0) {
                if (children != null || file.isFile()) {
                    items.add(new Item(name, file, new byte[0]));
                }
                return;
            }
            for (File child : children) {
                addTree(name + "/" + child.getName(), child, items);
            }
        }

        /** Leaves each name once, as an agent would join the contents of two items that have the same. */
        static void dropRepeats(List<Item> items) {
            Map<Path, Item> byName = new LinkedHashMap<>();
            for (Item item : items) {
                Item earlier = byName.putIfAbsent(Path.of(item.name).normalize(), item);
                if (earlier != null && !isSameFile(earlier.file, item.file)) {
                    throw new LaunchError(earlier.file + " and " + item.file + " would be shipped under the same name");
                }
            }
            items.clear();
            items.addAll(byName.values());
        }

        private static boolean isSameFile(@Nullable File one, @Nullable File other) {
            try {
                return one != null && other != null && Files.isSameFile(one.toPath(), other.toPath());
            } catch (IOException e) {
                return false;
            }
        }
    }

    Shipment(List<Item> items) {
        this.items = new ArrayDeque<>(items);
    }

    /** The next piece, or null after the last. */
    @Nullable
    BootstrapFrame next() throws IOException {
        Item item = items.peek();
        if (item == null) {
            return null;
        }
        File file = item.file();
        if (file != null && file.isDirectory()) {
            items.remove();
            return frame(item.name() + "/", false, new byte[0]);
        }
        InputStream in =
                open != null ? open : file != null ? new FileInputStream(file) : new ByteArrayInputStream(item.bytes());
        open = in;
        byte[] piece = in.readNBytes(PIECE);
        if (piece.length < PIECE) {
            in.close();
            open = null;
            items.remove();
        }
        return frame(item.name(), file != null && file.canExecute(), piece);
    }

    private static BootstrapFrame frame(String name, boolean executable, byte[] piece) {
        byte[] body = new FieldWriter().text(name).bytes(piece).toBytes();
        return new BootstrapFrame(Kind.FILE, 0, executable ? 1 : 0, body);
    }
}
