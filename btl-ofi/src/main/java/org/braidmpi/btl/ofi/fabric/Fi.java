package org.braidmpi.btl.ofi.fabric;

/** The numbers of libfabric's headers, on 64-bit Linux. They are the same from version 1.17 to 2.7. */
public final class Fi {
    public static final long MSG = 1L << 1;
    public static final long RMA = 1L << 2;
    public static final long READ = 1L << 8;
    public static final long WRITE = 1L << 9;
    public static final long RECV = 1L << 10;
    public static final long SEND = 1L << 11;
    public static final long REMOTE_READ = 1L << 12;
    public static final long REMOTE_WRITE = 1L << 13;
    public static final long COMPLETION = 1L << 24;
    public static final long DELIVERY_COMPLETE = 1L << 28;
    public static final long CONTEXT2 = 1L << 52;
    public static final long CONTEXT = 1L << 59;

    public static final int MR_LOCAL = 0x4;
    public static final int MR_VIRT_ADDR = 0x10;
    public static final int MR_ALLOCATED = 0x20;
    public static final int MR_PROV_KEY = 0x40;
    public static final int MR_ENDPOINT = 0x200;

    public static final int EP_RDM = 3;
    public static final int THREAD_DOMAIN = 3;
    public static final int PROGRESS_MANUAL = 2;
    public static final int RM_ENABLED = 2;
    public static final int AV_TABLE = 2;
    public static final int CQ_FORMAT_DATA = 3;
    public static final int WAIT_FD = 3;
    public static final int SOCKADDR_IN = 2;
    public static final int SOCKADDR_IN6 = 3;
    public static final int GETWAIT = 5;
    public static final int ENABLE = 6;
    public static final long ADDR_UNSPEC = -1;

    public static final int ENODATA = 61;
    public static final int EAVAIL = 259;
    public static final int ETRUNC = 265;
    public static final int ENOKEY = 266;

    // The offsets of fields, by struct.
    public static final int INFO_NEXT = 0;
    public static final int INFO_CAPS = 8;
    public static final int INFO_MODE = 16;
    public static final int INFO_ADDR_FORMAT = 24;
    public static final int INFO_SRC_ADDR = 48;
    public static final int INFO_TX_ATTR = 72;
    public static final int INFO_RX_ATTR = 80;
    public static final int INFO_EP_ATTR = 88;
    public static final int INFO_DOMAIN_ATTR = 96;
    public static final int INFO_FABRIC_ATTR = 104;
    public static final int TX_INJECT_SIZE = 40;
    public static final int RX_SIZE = 48;
    public static final int EP_TYPE = 0;
    public static final int EP_MAX_MSG_SIZE = 16;
    public static final int DOMAIN_NAME = 8;
    public static final int DOMAIN_THREADING = 16;
    public static final int DOMAIN_DATA_PROGRESS = 24;
    public static final int DOMAIN_RESOURCE_MGMT = 28;
    public static final int DOMAIN_AV_TYPE = 32;
    public static final int DOMAIN_MR_MODE = 36;
    public static final int DOMAIN_MR_KEY_SIZE = 40;
    public static final int FABRIC_NAME = 8;
    public static final int FABRIC_PROV_NAME = 16;
    public static final int AV_ATTR_COUNT = 8;
    public static final int CQ_ATTR_FORMAT = 16;
    public static final int CQ_ATTR_WAIT_OBJ = 20;
    public static final int MR_ATTR_IOV_COUNT = 8;
    public static final int MR_ATTR_ACCESS = 16;
    public static final int MR_ATTR_REQUESTED_KEY = 32;
    public static final int MR_DESC = 24;
    public static final int MR_KEY = 32;
    public static final int ENTRY_LEN = 16;
    public static final int ENTRY_BYTES = 40;
    public static final int ERROR_ERR = 56;
    public static final int ERROR_PROV_ERRNO = 60;
    public static final int MSG_DESC = 8;
    public static final int MSG_IOV_COUNT = 16;
    public static final int MSG_ADDR = 24;
    public static final int MSG_RMA_IOV = 32;
    public static final int MSG_RMA_IOV_COUNT = 40;
    public static final int MSG_CONTEXT = 48;

    /** What a provider owns of an operation's context, until the operation completes. */
    public static final int CONTEXT_BYTES = 64;

    /** Structs grow with each version, so those of ours have this much, all zeroed. */
    public static final int AMPLE_BYTES = 256;

    private Fi() {}
}
