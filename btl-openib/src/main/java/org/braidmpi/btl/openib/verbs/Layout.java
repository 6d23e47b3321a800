package org.braidmpi.btl.openib.verbs;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Offsets in the structs of {@code verbs.h} on 64-bit Linux: {@code SendWr.WR_ID} is {@code ibv_send_wr.wr_id}. A test
 * checks each against the header. No field that follows a mutex is here, since a mutex's size depends on the processor.
 */
public final class Layout {
    private Layout() {}

    /** A zeroed struct, with room to spare in case a later library writes more. */
    public static ByteBuffer struct(int size) {
        return ByteBuffer.allocate(size + 64).order(ByteOrder.nativeOrder());
    }

    public static final class Device {
        public static final int TRANSPORT_TYPE = 20;

        private Device() {}
    }

    public static final class Context {
        public static final int POLL_CQ = 96;
        public static final int REQ_NOTIFY_CQ = 104;
        public static final int POST_SRQ_RECV = 168;
        public static final int POST_SEND = 208;
        public static final int POST_RECV = 216;
        public static final int ASYNC_FD = 268;

        private Context() {}
    }

    public static final class DeviceAttr {
        public static final int MAX_MR_SIZE = 80;
        public static final int VENDOR_ID = 96;
        public static final int MAX_QP = 108;
        public static final int MAX_QP_WR = 112;
        public static final int MAX_CQE = 132;
        public static final int MAX_QP_RD_ATOM = 144;
        public static final int MAX_QP_INIT_RD_ATOM = 156;
        public static final int MAX_SRQ = 212;
        public static final int MAX_SRQ_WR = 216;
        public static final int PHYS_PORT_CNT = 227;
        public static final int SIZE = 232;

        private DeviceAttr() {}
    }

    public static final class PortAttr {
        public static final int STATE = 0;
        public static final int ACTIVE_MTU = 8;
        public static final int GID_TBL_LEN = 12;
        public static final int MAX_MSG_SZ = 20;
        public static final int PKEY_TBL_LEN = 32;
        public static final int LID = 34;
        public static final int ACTIVE_WIDTH = 43;
        public static final int ACTIVE_SPEED = 44;
        public static final int LINK_LAYER = 46;
        public static final int FLAGS = 47;
        public static final int SIZE = 52;

        private PortAttr() {}
    }

    public static final class CompChannel {
        public static final int FD = 8;

        private CompChannel() {}
    }

    public static final class Cq {
        public static final int CQE = 28;

        private Cq() {}
    }

    public static final class Qp {
        public static final int QP_NUM = 52;

        private Qp() {}
    }

    public static final class Mr {
        public static final int LKEY = 36;
        public static final int RKEY = 40;

        private Mr() {}
    }

    public static final class SrqInitAttr {
        public static final int MAX_WR = 8;
        public static final int MAX_SGE = 12;
        public static final int SIZE = 24;

        private SrqInitAttr() {}
    }

    public static final class QpInitAttr {
        public static final int SEND_CQ = 8;
        public static final int RECV_CQ = 16;
        public static final int SRQ = 24;
        public static final int MAX_SEND_WR = 32;
        public static final int MAX_RECV_WR = 36;
        public static final int MAX_SEND_SGE = 40;
        public static final int MAX_RECV_SGE = 44;
        public static final int MAX_INLINE_DATA = 48;
        public static final int QP_TYPE = 52;
        public static final int SIZE = 64;

        private QpInitAttr() {}
    }

    public static final class QpAttr {
        public static final int QP_STATE = 0;
        public static final int PATH_MTU = 8;
        public static final int RQ_PSN = 20;
        public static final int SQ_PSN = 24;
        public static final int DEST_QP_NUM = 28;
        public static final int QP_ACCESS_FLAGS = 32;
        public static final int AH_ATTR = 56;
        public static final int PKEY_INDEX = 120;
        public static final int MAX_RD_ATOMIC = 126;
        public static final int MAX_DEST_RD_ATOMIC = 127;
        public static final int MIN_RNR_TIMER = 128;
        public static final int PORT_NUM = 129;
        public static final int TIMEOUT = 130;
        public static final int RETRY_CNT = 131;
        public static final int RNR_RETRY = 132;
        public static final int SIZE = 144;

        private QpAttr() {}
    }

    public static final class AhAttr {
        public static final int DGID = 0;
        public static final int SGID_INDEX = 20;
        public static final int HOP_LIMIT = 21;
        public static final int TRAFFIC_CLASS = 22;
        public static final int DLID = 24;
        public static final int SL = 26;
        public static final int IS_GLOBAL = 29;
        public static final int PORT_NUM = 30;

        private AhAttr() {}
    }

    public static final class Sge {
        public static final int ADDR = 0;
        public static final int LENGTH = 8;
        public static final int LKEY = 12;
        public static final int SIZE = 16;

        private Sge() {}
    }

    public static final class SendWr {
        public static final int WR_ID = 0;
        public static final int NEXT = 8;
        public static final int SG_LIST = 16;
        public static final int NUM_SGE = 24;
        public static final int OPCODE = 28;
        public static final int SEND_FLAGS = 32;
        public static final int IMM_DATA = 36;
        public static final int REMOTE_ADDR = 40;
        public static final int RKEY = 48;
        public static final int SIZE = 128;

        private SendWr() {}
    }

    public static final class RecvWr {
        public static final int WR_ID = 0;
        public static final int NEXT = 8;
        public static final int SG_LIST = 16;
        public static final int NUM_SGE = 24;
        public static final int SIZE = 32;

        private RecvWr() {}
    }

    public static final class Wc {
        public static final int WR_ID = 0;
        public static final int STATUS = 8;
        public static final int VENDOR_ERR = 16;
        public static final int BYTE_LEN = 20;
        public static final int IMM_DATA = 24;
        public static final int QP_NUM = 28;
        public static final int SIZE = 48;

        private Wc() {}
    }

    public static final class AsyncEvent {
        public static final int ELEMENT = 0;
        public static final int EVENT_TYPE = 8;
        public static final int SIZE = 16;

        private AsyncEvent() {}
    }
}
