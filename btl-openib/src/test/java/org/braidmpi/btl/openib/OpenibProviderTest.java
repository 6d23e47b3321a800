package org.braidmpi.btl.openib;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.bml.btl.BtlProvider;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

class OpenibProviderTest {
    @Test
    void aHostWithNoDeviceLoadsNothingButTheProvider() throws Exception {
        Assumptions.assumeFalse(Files.exists(Path.of("/sys/class/infiniband")), "needs a host with no RDMA driver");
        List<String> loaded = new ArrayList<>();
        URL classes = OpenibProvider.class.getProtectionDomain().getCodeSource().getLocation();
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {classes}, getClass().getClassLoader()) {
                    @Override
                    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                        boolean own = name.startsWith(OpenibProvider.class.getPackageName());
                        if (own || name.matches("(jnr|com\\.kenai|com\\.lmax)\\..*")) {
                            loaded.add(name);
                        }
                        return own ? findClass(name) : super.loadClass(name, resolve);
                    }
                }) {
            BtlProvider provider = (BtlProvider) loader.loadClass(OpenibProvider.class.getName())
                    .getConstructor()
                    .newInstance();
            Unavailable refusal = assertThrows(Unavailable.class, () -> provider.open(null));
            assertEquals("this host has no RDMA device (nothing in /sys/class/infiniband)", refusal.reason());
        }
        assertEquals(List.of(OpenibProvider.class.getName()), loaded);
    }
}
