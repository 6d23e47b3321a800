package org.braidmpi.btl.openib.verbs;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.btl.openib.verbs.Layout.DeviceAttr;
import org.braidmpi.btl.openib.verbs.Layout.PortAttr;
import org.braidmpi.rdma.LockedMemory;

/** One open device context, and what can be asked of it. */
public final class Device {
    public static final int BROADCOM = 0x14e4;
    public static final int SOFT_ROCE = 0xff_ffff;

    /** An entry of the library's list. */
    public record Listed(String name, int transport) {}

    public record Limits(
            int ports,
            int queuePairs,
            int queueDepth,
            int cqEntries,
            int sharedQueueDepth,
            int readsServed,
            int readsStarted,
            long regionBytes,
            int vendor) {
        /** When the kernel refuses a resize, Broadcom's driver frees the completion queue that is in use. */
        public boolean resizesSafely() {
            return vendor != BROADCOM;
        }

        public boolean isSoftRoce() {
            return vendor == SOFT_ROCE;
        }
    }

    /** {@code mtu} is the library's code, from 1 for 256 bytes to 5 for 4096. */
    public record PortState(
            boolean active,
            boolean ethernet,
            boolean needsGlobalRoute,
            int lid,
            int mtu,
            int gigabits,
            long messageBytes,
            int gids,
            int pkeys) {}

    private final Verbs verbs;
    private final String name;
    private final long context;

    private Device(Verbs verbs, String name, long context) {
        this.verbs = verbs;
        this.name = name;
        this.context = context;
    }

    public static List<Listed> list(Verbs verbs) throws NativeFailure {
        List<Listed> devices = new ArrayList<>();
        long list = deviceList(verbs);
        for (long at = list; verbs.readLong(at) != 0; at += Long.BYTES) {
            long device = verbs.readLong(at);
            int transport = verbs.readInt(device + Layout.Device.TRANSPORT_TYPE);
            devices.add(new Listed(verbs.ibv().getDeviceName(device), transport));
        }
        verbs.ibv().freeDeviceList(list);
        return devices;
    }

    public static Device open(Verbs verbs, String name) throws NativeFailure {
        long list = deviceList(verbs);
        long context = 0;
        int errno = NativeFailure.ENODEV;
        for (long at = list; verbs.readLong(at) != 0 && context == 0; at += Long.BYTES) {
            if (verbs.ibv().getDeviceName(verbs.readLong(at)).equals(name)) {
                context = verbs.ibv().openDevice(verbs.readLong(at));
                errno = verbs.errno();
            }
        }
        verbs.ibv().freeDeviceList(list);
        if (context == 0) {
            throw new NativeFailure("ibv_open_device(" + name + ")", errno);
        }
        return new Device(verbs, name, context);
    }

    private static long deviceList(Verbs verbs) throws NativeFailure {
        long list = verbs.ibv().getDeviceList(Layout.struct(Integer.BYTES));
        if (list == 0) {
            throw new NativeFailure("ibv_get_device_list()", verbs.errno());
        }
        return list;
    }

    public Verbs verbs() {
        return verbs;
    }

    public Ibv ibv() {
        return verbs.ibv();
    }

    public String name() {
        return name;
    }

    public long context() {
        return context;
    }

    public Limits limits() throws NativeFailure {
        ByteBuffer found = Layout.struct(DeviceAttr.SIZE);
        check(ibv().queryDevice(context, found), "ibv_query_device", "");
        return new Limits(
                Byte.toUnsignedInt(found.get(DeviceAttr.PHYS_PORT_CNT)),
                found.getInt(DeviceAttr.MAX_QP),
                found.getInt(DeviceAttr.MAX_QP_WR),
                found.getInt(DeviceAttr.MAX_CQE),
                found.getInt(DeviceAttr.MAX_SRQ) == 0 ? 0 : found.getInt(DeviceAttr.MAX_SRQ_WR),
                found.getInt(DeviceAttr.MAX_QP_RD_ATOM),
                found.getInt(DeviceAttr.MAX_QP_INIT_RD_ATOM),
                found.getLong(DeviceAttr.MAX_MR_SIZE) < 0 ? Long.MAX_VALUE : found.getLong(DeviceAttr.MAX_MR_SIZE),
                found.getInt(DeviceAttr.VENDOR_ID));
    }

    public PortState port(int port) throws NativeFailure {
        ByteBuffer found = Layout.struct(PortAttr.SIZE);
        check(ibv().queryPort(context, port, found), "ibv_query_port", "port=" + port);
        return new PortState(
                found.getInt(PortAttr.STATE) == Codes.PORT_ACTIVE,
                found.get(PortAttr.LINK_LAYER) == Codes.LINK_LAYER_ETHERNET,
                (found.get(PortAttr.FLAGS) & Codes.QPF_GRH_REQUIRED) != 0,
                Short.toUnsignedInt(found.getShort(PortAttr.LID)),
                found.getInt(PortAttr.ACTIVE_MTU),
                gigabits(found.get(PortAttr.ACTIVE_WIDTH), Byte.toUnsignedInt(found.get(PortAttr.ACTIVE_SPEED))),
                Integer.toUnsignedLong(found.getInt(PortAttr.MAX_MSG_SZ)),
                found.getInt(PortAttr.GID_TBL_LEN),
                Short.toUnsignedInt(found.getShort(PortAttr.PKEY_TBL_LEN)));
    }

    private static int gigabits(int width, int speed) {
        int lanes = switch (width) {
            case 2 -> 4;
            case 4 -> 8;
            case 8 -> 12;
            case 16 -> 2;
            default -> 1;
        };
        int tenthsPerLane = switch (speed) {
            case 2 -> 50;
            case 4, 8 -> 100;
            case 16 -> 140;
            case 32 -> 250;
            case 64 -> 500;
            case 128 -> 1000;
            default -> 25;
        };
        return lanes * tenthsPerLane / 10;
    }

    /** The 16 bytes of an entry of the GID table; all are zero if it is empty. */
    public byte[] gid(int port, int index) throws NativeFailure {
        ByteBuffer gid = Layout.struct(16);
        if (ibv().queryGid(context, port, index, gid) != 0) {
            int errno = verbs.errno();
            throw new NativeFailure(call("ibv_query_gid", "port=" + port + ", index=" + index), errno);
        }
        byte[] bytes = new byte[16];
        gid.get(0, bytes);
        return bytes;
    }

    public int pkey(int port, int index) throws NativeFailure {
        ByteBuffer pkey = Layout.struct(Short.BYTES).order(ByteOrder.BIG_ENDIAN);
        if (ibv().queryPkey(context, port, index, pkey) != 0) {
            int errno = verbs.errno();
            throw new NativeFailure(call("ibv_query_pkey", "port=" + port + ", index=" + index), errno);
        }
        return Short.toUnsignedInt(pkey.getShort(0));
    }

    /** For a verb that returns its error number. */
    public void check(int status, String verb, String arguments) throws NativeFailure {
        if (status != 0) {
            throw NativeFailure.ofStatus(call(verb, arguments), status);
        }
    }

    /** For a verb that returns a handle, so that no NULL ever gets further than here. */
    public long created(long handle, String verb, String arguments) throws NativeFailure {
        if (handle == 0) {
            int errno = verbs.errno();
            // Cards keep their queues in pinned memory.
            String advice = errno == NativeFailure.ENOMEM ? LockedMemory.advice(errno) : "";
            throw new NativeFailure(call(verb, arguments), errno, advice);
        }
        return handle;
    }

    /** A call as messages show it. */
    public String call(String verb, String arguments) {
        return verb + "(" + name + (arguments.isEmpty() ? "" : ", ") + arguments + ")";
    }

    public void close() throws NativeFailure {
        if (ibv().closeDevice(context) != 0) {
            int errno = verbs.errno();
            throw new NativeFailure(call("ibv_close_device", ""), errno);
        }
    }
}
