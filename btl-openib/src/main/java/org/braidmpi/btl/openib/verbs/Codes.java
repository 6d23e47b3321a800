package org.braidmpi.btl.openib.verbs;

/** The constants of {@code verbs.h} that are in use, without their prefix {@code IBV_}. A test checks each. */
public final class Codes {
    public static final int TRANSPORT_IB = 0;
    public static final int TRANSPORT_IWARP = 1;
    public static final int PORT_ACTIVE = 4;
    public static final int LINK_LAYER_ETHERNET = 2;
    public static final int QPF_GRH_REQUIRED = 1;

    public static final int ACCESS_LOCAL_WRITE = 1;
    public static final int ACCESS_REMOTE_WRITE = 2;
    public static final int ACCESS_REMOTE_READ = 4;

    public static final int ACCESS_RELAXED_ORDERING = 1 << 20;

    public static final int QPT_RC = 2;
    public static final int QPS_INIT = 1;
    public static final int QPS_RTR = 2;
    public static final int QPS_RTS = 3;
    public static final int QPS_ERR = 6;

    public static final int QP_STATE = 1;
    public static final int QP_ACCESS_FLAGS = 1 << 3;
    public static final int QP_PKEY_INDEX = 1 << 4;
    public static final int QP_PORT = 1 << 5;
    public static final int QP_AV = 1 << 7;
    public static final int QP_PATH_MTU = 1 << 8;
    public static final int QP_TIMEOUT = 1 << 9;
    public static final int QP_RETRY_CNT = 1 << 10;
    public static final int QP_RNR_RETRY = 1 << 11;
    public static final int QP_RQ_PSN = 1 << 12;
    public static final int QP_MAX_QP_RD_ATOMIC = 1 << 13;
    public static final int QP_MIN_RNR_TIMER = 1 << 15;
    public static final int QP_SQ_PSN = 1 << 16;
    public static final int QP_MAX_DEST_RD_ATOMIC = 1 << 17;
    public static final int QP_DEST_QPN = 1 << 20;

    public static final int WR_RDMA_WRITE = 0;
    public static final int WR_SEND = 2;
    public static final int WR_SEND_WITH_IMM = 3;
    public static final int WR_RDMA_READ = 4;
    public static final int SEND_SIGNALED = 2;
    public static final int SEND_INLINE = 8;

    public static final int WC_SUCCESS = 0;
    public static final int WC_LOC_LEN_ERR = 1;
    public static final int WC_LOC_QP_OP_ERR = 2;
    public static final int WC_LOC_PROT_ERR = 4;
    public static final int WC_WR_FLUSH_ERR = 5;
    public static final int WC_MW_BIND_ERR = 6;
    public static final int WC_BAD_RESP_ERR = 7;
    public static final int WC_LOC_ACCESS_ERR = 8;
    public static final int WC_REM_INV_REQ_ERR = 9;
    public static final int WC_REM_ACCESS_ERR = 10;
    public static final int WC_REM_OP_ERR = 11;
    public static final int WC_RETRY_EXC_ERR = 12;
    public static final int WC_RNR_RETRY_EXC_ERR = 13;
    public static final int WC_REM_ABORT_ERR = 16;
    public static final int WC_FATAL_ERR = 19;
    public static final int WC_RESP_TIMEOUT_ERR = 20;
    public static final int WC_GENERAL_ERR = 21;

    private Codes() {}
}
