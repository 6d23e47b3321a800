package org.braidmpi.btl.ofi.fabric;

import java.util.Locale;
import org.braidmpi.base.ffi.NativeMemory;

/** A function that the headers define inline: an object points to a table, and the table to the function. */
public enum Method {
    CLOSE(16, 8),
    BIND(16, 16),
    CONTROL(16, 24),
    DOMAIN(24, 8),
    TRYWAIT(24, 40),
    AV_OPEN(24, 8),
    CQ_OPEN(24, 16),
    ENDPOINT(24, 24),
    MR_REGATTR(32, 24),
    AV_INSERT(24, 8),
    CQ_READ(24, 8),
    CQ_READERR(24, 24),
    GETNAME(32, 16),
    RECV(40, 8),
    SEND(40, 32),
    INJECT(40, 56),
    READMSG(48, 24),
    WRITEMSG(48, 48);

    public final int table;
    public final int entry;

    Method(int table, int entry) {
        this.table = table;
        this.entry = entry;
    }

    /** Its address, or 0 if the provider has left it out. A table starts with its own size. */
    long of(long object) {
        long functions = NativeMemory.getLong(object + table);
        return functions == 0 || NativeMemory.getLong(functions) <= entry ? 0 : NativeMemory.getLong(functions + entry);
    }

    @Override
    public String toString() {
        return "fi_" + name().toLowerCase(Locale.ROOT);
    }
}
