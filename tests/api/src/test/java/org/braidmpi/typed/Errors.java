package org.braidmpi.typed;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.braidmpi.BraidException;
import org.junit.jupiter.api.function.Executable;

final class Errors {
    private Errors() {}

    static BraidException assertError(BraidException.Kind kind, Executable call, String... words) {
        BraidException error = assertThrows(BraidException.class, call);
        assertEquals(kind, error.kind(), error.getMessage());
        for (String word : words) {
            assertTrue(error.getMessage().contains(word), error.getMessage());
        }
        return error;
    }
}
