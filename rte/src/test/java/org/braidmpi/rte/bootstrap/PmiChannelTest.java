package org.braidmpi.rte.bootstrap;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;

class PmiChannelTest {
    private static PmiChannel receiving(String text) {
        return new PmiChannel(
                new ByteArrayInputStream(text.getBytes(StandardCharsets.US_ASCII)), OutputStream.nullOutputStream());
    }

    @Test
    void slurmsMappingOfALargeUnevenJobIsReadWhole() throws IOException {
        String mapping = "(vector" + ",(1234,1,1)".repeat(100_000) + ")";
        assertEquals(
                mapping,
                receiving("cmd=get_result rc=0 value=" + mapping + "\n").read().get("value"));
    }

    @Test
    void aLineThatNeverEndsIsRefused() {
        IOException refusal = assertThrows(IOException.class, receiving("x".repeat(17 << 20))::read);
        assertEquals("the launcher sent a line of more than 16777216 bytes", refusal.getMessage());
    }
}
