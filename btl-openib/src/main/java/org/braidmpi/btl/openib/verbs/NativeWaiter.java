package org.braidmpi.btl.openib.verbs;

import java.nio.ByteBuffer;
import org.braidmpi.base.ffi.NativeFailure;

/** Blocks in poll(2). An interrupt cannot end a native call, so an eventfd does. */
public final class NativeWaiter implements Verbs.Waiter {
    private static final int F_GETFL = 3;
    private static final int F_SETFL = 4;
    private static final int O_NONBLOCK = 0x800;
    private static final int EFD_CLOEXEC = 0x80000;
    private static final short POLLIN = 1;
    private static final int POLLFD_SIZE = 8;
    private static final int POLLFD_EVENTS = 4;
    private static final int POLLFD_REVENTS = 6;
    private static final int WATCHED = 3;

    /** Public so that jnr-ffi can implement it. */
    public interface Libc {
        int fcntl(int fd, int command, long argument);

        int eventfd(int count, int flags);

        int poll(ByteBuffer fds, long count, int millis);

        long write(int fd, ByteBuffer bytes, long count);

        int close(int fd);
    }

    private final Libc libc;
    private final Verbs verbs;
    private final int cancelFd;
    private final ByteBuffer fds = Layout.struct(WATCHED * POLLFD_SIZE);

    NativeWaiter(Libc libc, Verbs verbs, int asyncFd, int channelFd) throws NativeFailure {
        this.libc = libc;
        this.verbs = verbs;
        for (int fd : new int[] {asyncFd, channelFd}) {
            int flags = libc.fcntl(fd, F_GETFL, 0);
            if (flags < 0 || libc.fcntl(fd, F_SETFL, flags | O_NONBLOCK) < 0) {
                int errno = verbs.errno();
                throw new NativeFailure("fcntl(fd=" + fd + ", O_NONBLOCK)", errno);
            }
        }
        cancelFd = libc.eventfd(0, EFD_CLOEXEC);
        if (cancelFd < 0) {
            throw new NativeFailure("eventfd(0, EFD_CLOEXEC)", verbs.errno());
        }
        int[] watched = {asyncFd, channelFd, cancelFd};
        for (int i = 0; i < WATCHED; i++) {
            fds.putInt(i * POLLFD_SIZE, watched[i]).putShort(i * POLLFD_SIZE + POLLFD_EVENTS, POLLIN);
        }
    }

    @Override
    public int await() throws NativeFailure {
        if (libc.poll(fds, WATCHED, -1) < 0) {
            int errno = verbs.errno();
            if (errno == NativeFailure.EINTR) {
                return 0;
            }
            throw new NativeFailure("poll(the device's event descriptors)", errno);
        }
        return (isReady(0) ? ASYNC_EVENT : 0) | (isReady(1) ? CQ_EVENT : 0);
    }

    private boolean isReady(int index) {
        return fds.getShort(index * POLLFD_SIZE + POLLFD_REVENTS) != 0;
    }

    @Override
    public void cancel() {
        libc.write(cancelFd, Layout.struct(Long.BYTES).putLong(0, 1), Long.BYTES);
    }

    @Override
    public void close() {
        libc.close(cancelFd);
    }
}
