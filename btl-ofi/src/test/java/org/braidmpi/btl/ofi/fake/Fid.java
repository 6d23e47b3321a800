package org.braidmpi.btl.ofi.fake;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.braidmpi.base.ffi.Libc;
import org.braidmpi.base.ffi.NativeMemory;
import org.braidmpi.btl.ofi.fabric.Method;

/** An object of the library. Its memory is never freed, so that no later object gets its address. */
class Fid {
    private static final Map<List<Method>, long[]> TABLES = new ConcurrentHashMap<>();

    final String kind;
    final Fid parent;
    final long address = Libc.INSTANCE.allocate(56);
    final List<Fid> bound = new ArrayList<>();
    final AtomicInteger callers = new AtomicInteger();
    boolean enabled;

    Fid(String kind, Fid parent, Method... methods) {
        this.kind = kind;
        this.parent = parent;
        long[] tables = TABLES.computeIfAbsent(List.of(methods), Fid::tablesOf);
        for (int word = 0; word < tables.length; word++) {
            NativeMemory.putLong(address + 8L * word, tables[word]);
        }
    }

    private static long[] tablesOf(List<Method> methods) {
        long[] tables = new long[7];
        Stream.concat(Stream.of(Method.CLOSE, Method.BIND, Method.CONTROL), methods.stream())
                .forEach(method -> {
                    int word = method.table / 8;
                    tables[word] = tables[word] != 0 ? tables[word] : Libc.INSTANCE.allocate(128);
                    NativeMemory.putLong(tables[word], 128);
                    NativeMemory.putLong(tables[word] + method.entry, FakeFabric.addressOf(method));
                });
        return tables;
    }

    final Fid root() {
        return parent == null ? this : parent.root();
    }

    int enable() {
        enabled = true;
        return 0;
    }

    void onClose() {}

    /** An endpoint's name is its address. */
    static final class Vector extends Fid {
        final List<Long> names = new ArrayList<>();

        Vector(Fid domain) {
            super("address vector", domain, Method.AV_INSERT);
        }

        int insert(long name, long out) {
            NativeMemory.putLong(out, names.size());
            names.add(NativeMemory.getLong(name));
            return 1;
        }
    }
}
