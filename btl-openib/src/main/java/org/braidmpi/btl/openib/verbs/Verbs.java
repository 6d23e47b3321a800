package org.braidmpi.btl.openib.verbs;

import java.net.InetAddress;
import java.nio.Buffer;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.rdma.LockedMemory;

/**
 * All that the transport needs of native code. Handles are addresses, structs are laid out as in {@link Layout}, and
 * results are what C returns, so a stand-in for a device sees exactly what a driver would.
 */
public interface Verbs {
    /** The verbs that the header defines inline, as calls through one context's function table. */
    interface DataPath {
        int postSend(long qp, long request, long badRequest);

        int postRecv(long qp, long request, long badRequest);

        int postSrqRecv(long srq, long request, long badRequest);

        int pollCq(long cq, int most, long completions);

        int reqNotifyCq(long cq);
    }

    /** Lets one thread block on a device's two file descriptors, which it makes non-blocking. */
    interface Waiter {
        int ASYNC_EVENT = 1;
        int CQ_EVENT = 2;

        /** Returns the bits of what may be readable. It may return with none. */
        int await() throws NativeFailure;

        /** From any thread: makes this and every later {@link #await} return. */
        void cancel();

        void close();
    }

    /** The functions that the library exports. */
    Ibv ibv();

    DataPath dataPath(long context) throws NativeFailure;

    Waiter waiter(int asyncFd, int channelFd) throws NativeFailure;

    /** What this thread's last call of {@link #ibv()} left in {@code errno}. */
    int errno();

    /** Reads a field of a struct that the library owns. */
    int readInt(long address);

    long readLong(long address);

    /** The address of element 0 of a direct buffer, or 0 if it has none. */
    long addressOf(Buffer buffer);

    /** Whether an entry of a port's GID table is for RoCE version 2. */
    boolean isRoceV2(String device, int port, int gidIndex);

    /** How many leading bits of an address of this host name its subnet, or -1 if no interface has it. */
    int prefixLength(InetAddress address);

    /** The traffic class that the administrator has set for a RoCE port, or -1. */
    int trafficClass(String device, int port);

    /** Whether the limit on locked memory is too high to keep a port from opening. */
    default boolean hasAmpleLockedMemory() {
        return LockedMemory.isAmple();
    }

    /** See {@link Cards#isNear}. */
    boolean isNear(String device);

    /** Whether registered memory stays right when this process forks. */
    boolean survivesFork();
}
