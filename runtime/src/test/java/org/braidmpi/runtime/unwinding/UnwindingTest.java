package org.braidmpi.runtime.unwinding;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnwindingTest {
    private final List<Boolean> seen = new ArrayList<>();
    private final Closeable resource = () -> seen.add(Unwinding.isPossible());

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 1000})
    void onlyThePathOfAnExceptionCounts(int choice) throws IOException {
        try (resource) {
            try {
                branch(choice);
            } finally {
                resource.close();
            }
        } catch (IllegalStateException e) {
            resource.close();
        }
        resource.close();
        assertEquals(choice == 2 ? List.of(true, true, true, false) : List.of(false, false, false), seen);
    }

    /** Asks from behind each instruction of an unusual length. */
    private static void branch(int choice) {
        int wide = choice;
        wide += 1000;
        long[][] grid = new long[1][1];
        switch (wide) {
            case 1000, 2000 -> assertFalse(Unwinding.isPossible());
            case 5 -> grid[0][0] = 1L << 40;
            default -> assertFalse(Unwinding.isPossible());
        }
        switch (choice) {
            case 0 -> assertFalse(Unwinding.isPossible());
            case 1 -> assertFalse(Unwinding.isPossible());
            case 2 -> throw new IllegalStateException();
            case 3 -> assertFalse(Unwinding.isPossible());
            default -> assertFalse(Unwinding.isPossible());
        }
    }

    @Test
    void aCallerWithNoClassFileMayBeUnwinding() throws Exception {
        byte[] file;
        try (InputStream in = Caller.class.getResourceAsStream("UnwindingTest$Caller.class")) {
            file = in.readAllBytes();
        }
        Class<?> copy = new ClassLoader(getClass().getClassLoader()) {
            final Class<?> defined = defineClass(null, file, 0, file.length);

            @Override
            public java.net.URL getResource(String name) {
                return null;
            }
        }.defined;
        assertFalse(Caller.ask());
        assertEquals(true, copy.getMethod("ask").invoke(null));
    }

    public static final class Caller {
        public static boolean ask() {
            return Unwinding.isPossible();
        }
    }
}
