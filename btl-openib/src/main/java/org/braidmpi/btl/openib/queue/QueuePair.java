package org.braidmpi.btl.openib.queue;

import java.nio.ByteBuffer;
import java.util.concurrent.ThreadLocalRandom;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.btl.openib.port.Port;
import org.braidmpi.btl.openib.port.PortPair;
import org.braidmpi.btl.openib.verbs.Codes;
import org.braidmpi.btl.openib.verbs.Device;
import org.braidmpi.btl.openib.verbs.Layout;
import org.braidmpi.btl.openib.verbs.Layout.AhAttr;
import org.braidmpi.btl.openib.verbs.Layout.QpAttr;

/**
 * One reliable connection. It is made only by {@link PortResources#createQueuePair}, and its constructor takes a
 * receive queue whose buffers are posted, so there is no queue pair that cannot receive.
 */
public final class QueuePair {
    /** Tries again for ever while the peer has no buffer posted, which a pause of its collector can cause. */
    private static final int RNR_RETRY_FOREVER = 7;

    /** 0.64 ms between those tries. */
    private static final int RNR_TIMER = 12;

    /** On RoCE the kernel looks the peer's Ethernet address up in the step to RTR, and gives up after a second. */
    private static final int RESOLUTION_TRIES = 8;

    /** Releases the queue pair and its own buffers. */
    final Teardown parts;

    private final Device device;
    private final long handle;
    private final int number;
    private final int firstPacket = ThreadLocalRandom.current().nextInt(1 << 24);
    private final SendQueue sends;
    private final ReceiveQueue receives;
    private boolean canSend;

    QueuePair(Device device, long handle, int number, SendQueue sends, ReceiveQueue receives, Teardown parts) {
        this.parts = parts;
        this.device = device;
        this.handle = handle;
        this.number = number;
        this.sends = sends;
        this.receives = receives;
    }

    public long handle() {
        return handle;
    }

    public int number() {
        return number;
    }

    public int firstPacket() {
        return firstPacket;
    }

    public SendQueue sends() {
        return sends;
    }

    public ReceiveQueue receives() {
        return receives;
    }

    /** The first of the three steps, after which receives may be posted. */
    static void initialize(Device device, long handle, Port port) throws NativeFailure {
        ByteBuffer attributes = attributes(Codes.QPS_INIT)
                .putShort(QpAttr.PKEY_INDEX, (short) port.pkeyIndex())
                .put(QpAttr.PORT_NUM, (byte) port.address().number())
                .putInt(QpAttr.QP_ACCESS_FLAGS, Codes.ACCESS_REMOTE_READ | Codes.ACCESS_REMOTE_WRITE);
        int mask = Codes.QP_STATE | Codes.QP_PKEY_INDEX | Codes.QP_PORT | Codes.QP_ACCESS_FLAGS;
        device.check(
                device.ibv().modifyQp(handle, attributes, mask),
                "ibv_modify_qp",
                "to INIT, port=" + port.address().number() + ", pkey_index=" + port.pkeyIndex());
    }

    /** Joins it to the peer's queue pair. */
    public void connect(PortPair ports, int peerNumber, int peerFirstPacket, Port port, Tuning tuning)
            throws NativeFailure {
        readyToReceive(ports, peerNumber, peerFirstPacket, port, tuning);
        ByteBuffer attributes = attributes(Codes.QPS_RTS)
                .putInt(QpAttr.SQ_PSN, firstPacket)
                .put(QpAttr.TIMEOUT, (byte) tuning.timeoutOn(port))
                .put(QpAttr.RETRY_CNT, (byte) tuning.retryCountOn(port))
                .put(QpAttr.RNR_RETRY, (byte) RNR_RETRY_FOREVER)
                .put(QpAttr.MAX_RD_ATOMIC, (byte) ports.reads());
        int mask = Codes.QP_STATE
                | Codes.QP_SQ_PSN
                | Codes.QP_TIMEOUT
                | Codes.QP_RETRY_CNT
                | Codes.QP_RNR_RETRY
                | Codes.QP_MAX_QP_RD_ATOMIC;
        modify(attributes, mask, "RTS, timeout=" + tuning.timeoutOn(port) + ", max_rd_atomic=" + ports.reads());
        canSend = true;
    }

    private void readyToReceive(PortPair ports, int peerNumber, int peerFirstPacket, Port port, Tuning tuning)
            throws NativeFailure {
        int route = QpAttr.AH_ATTR;
        ByteBuffer attributes = attributes(Codes.QPS_RTR)
                .putInt(QpAttr.PATH_MTU, ports.mtu())
                .putInt(QpAttr.DEST_QP_NUM, peerNumber)
                .putInt(QpAttr.RQ_PSN, peerFirstPacket)
                .put(QpAttr.MAX_DEST_RD_ATOMIC, (byte) ports.reads())
                .put(QpAttr.MIN_RNR_TIMER, (byte) RNR_TIMER)
                .putShort(route + AhAttr.DLID, (short) ports.remote().lid())
                .put(route + AhAttr.SL, (byte) tuning.serviceLevel())
                .put(route + AhAttr.PORT_NUM, (byte) ports.local().number());
        if (ports.isGlobal()) {
            attributes
                    .put(route + AhAttr.IS_GLOBAL, (byte) 1)
                    .put(route + AhAttr.DGID, ports.remoteGid().bytes())
                    .put(route + AhAttr.SGID_INDEX, (byte) ports.localGid().index())
                    .put(route + AhAttr.HOP_LIMIT, (byte) 255)
                    .put(route + AhAttr.TRAFFIC_CLASS, (byte) tuning.trafficClassOn(port));
        }
        int mask = Codes.QP_STATE
                | Codes.QP_AV
                | Codes.QP_PATH_MTU
                | Codes.QP_DEST_QPN
                | Codes.QP_RQ_PSN
                | Codes.QP_MAX_DEST_RD_ATOMIC
                | Codes.QP_MIN_RNR_TIMER;
        int pkeyIndex = ports.pkeyIndex();
        if (pkeyIndex >= 0 && pkeyIndex != port.pkeyIndex()) {
            attributes.putShort(QpAttr.PKEY_INDEX, (short) pkeyIndex);
            mask |= Codes.QP_PKEY_INDEX;
        }
        int status = device.ibv().modifyQp(handle, attributes, mask);
        for (int tries = 1; Math.abs(status) == NativeFailure.ETIMEDOUT && tries < RESOLUTION_TRIES; tries++) {
            status = device.ibv().modifyQp(handle, attributes, mask);
        }
        if (status != 0) {
            String way = ports.isGlobal()
                    ? "from " + ports.localGid() + " to " + ports.remoteGid()
                    : "dlid=" + ports.remote().lid();
            check(status, "RTR, " + way + ", dest_qp_num=" + peerNumber + ", path_mtu=" + (128 << ports.mtu()));
        }
    }

    /** Ends all traffic. What was posted completes as flushed. */
    public void halt() throws NativeFailure {
        sends.disown();
        modify(attributes(Codes.QPS_ERR), Codes.QP_STATE, "ERR");
    }

    /**
     * Halts it and posts a marker, whose completion is the last of its sends. Returns false if there is none to wait
     * for. The completion queue has room for one marker at a time.
     */
    public boolean haltAndMark() throws NativeFailure {
        halt();
        if (canSend) {
            sends.postMarker();
        }
        return canSend;
    }

    private static ByteBuffer attributes(int state) {
        return Layout.struct(QpAttr.SIZE).putInt(QpAttr.QP_STATE, state);
    }

    private void modify(ByteBuffer attributes, int mask, String change) throws NativeFailure {
        check(device.ibv().modifyQp(handle, attributes, mask), change);
    }

    private void check(int status, String change) throws NativeFailure {
        device.check(status, "ibv_modify_qp", "qp=" + number + " to " + change);
    }
}
