package org.braidmpi.btl.openib.queue;

import java.nio.ByteOrder;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.btl.openib.verbs.Device;
import org.braidmpi.btl.openib.verbs.Layout.SendWr;
import org.braidmpi.btl.openib.verbs.Layout.Sge;
import org.braidmpi.btl.openib.verbs.Verbs;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.rdma.Slab;

/** The one send request of a port, which is filled in and posted again and again. */
public final class Poster {
    /** Where {@link #staging()} has room for a message that travels inside the request. */
    public static final int STAGING_OFFSET = 192;

    private static final int STAGING_BYTES = 256;
    private static final int SGE = SendWr.SIZE;
    private static final int BAD_REQUEST = SGE + Sge.SIZE;

    private final Device device;
    private final Verbs.DataPath path;
    private final Region memory;
    private final long address;

    Poster(Device device, Verbs.DataPath path) throws NativeFailure {
        this.device = device;
        this.path = path;
        memory = Slab.allocate(STAGING_OFFSET + STAGING_BYTES);
        address = device.verbs().addressOf(memory.bytes());
        memory.putLong(SendWr.SG_LIST, address + SGE);
    }

    static int bigEndian(int value) {
        return ByteOrder.nativeOrder() == ByteOrder.BIG_ENDIAN ? value : Integer.reverseBytes(value);
    }

    public Region staging() {
        return memory;
    }

    void setStaged(int length) {
        setLocal(address + STAGING_OFFSET, length, 0);
    }

    void setLocal(long local, int length, int key) {
        memory.putLong(SGE + Sge.ADDR, local);
        memory.putInt(SGE + Sge.LENGTH, length);
        memory.putInt(SGE + Sge.LKEY, key);
        memory.putInt(SendWr.NUM_SGE, 1);
    }

    void setRemote(long remote, int key) {
        memory.putLong(SendWr.REMOTE_ADDR, remote);
        memory.putInt(SendWr.RKEY, key);
    }

    void setOnlyImmediate(int value) {
        memory.putInt(SendWr.IMM_DATA, bigEndian(value));
        memory.putInt(SendWr.NUM_SGE, 0);
    }

    void post(long qp, int qpNumber, long id, int opcode, int flags) throws NativeFailure {
        memory.putLong(SendWr.WR_ID, id);
        memory.putInt(SendWr.OPCODE, opcode);
        memory.putInt(SendWr.SEND_FLAGS, flags);
        int status = path.postSend(qp, address, address + BAD_REQUEST);
        if (status != 0) {
            throw failure(qpNumber, opcode, flags, status);
        }
    }

    private NativeFailure failure(int qpNumber, int opcode, int flags, int status) {
        int length = memory.getInt(SendWr.NUM_SGE) * memory.getInt(SGE + Sge.LENGTH);
        String arguments = "qp=" + qpNumber + ", opcode=" + opcode + ", length=" + length + ", send_flags=" + flags;
        return NativeFailure.ofStatus(device.call("ibv_post_send", arguments), status);
    }
}
