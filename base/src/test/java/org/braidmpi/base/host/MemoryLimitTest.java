package org.braidmpi.base.host;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MemoryLimitTest {
    @ParameterizedTest
    @CsvSource({"0::, '', memory.max, max", "4:memory:, memory, memory.limit_in_bytes, 9223372036854771712"})
    void theLeastLimitUpTheTreeCounts(String prefix, String mount, String file, String none, @TempDir Path root)
            throws IOException {
        Path task = Files.createDirectories(root.resolve(mount).resolve("job/step/task_0"));
        Files.writeString(task.resolve(file), none + "\n");
        Files.writeString(task.resolve("../" + file), "9000\n");
        Files.writeString(task.resolve("../../" + file), "8000\n");
        assertEquals(8000, MemoryLimit.of("1:cpu:/other\n" + prefix + "/job/step/task_0\n", root.toString()));
        assertEquals(Long.MAX_VALUE, MemoryLimit.of(prefix + "/\n", root.toString()));
    }
}
