package org.braidmpi.testing;

import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestWatcher;

/** Prints the seed before each test class and beside each failure. */
public final class SeedPrinter implements BeforeAllCallback, TestWatcher {
    @Override
    public void beforeAll(ExtensionContext context) {
        System.out.println(context.getDisplayName() + ": -Dseed=" + Seed.VALUE);
    }

    @Override
    public void testFailed(ExtensionContext context, @Nullable Throwable cause) {
        System.out.println(context.getDisplayName() + " failed; replay it with -Dseed=" + Seed.VALUE);
    }
}
