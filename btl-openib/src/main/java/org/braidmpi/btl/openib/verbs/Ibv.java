package org.braidmpi.btl.openib.verbs;

import java.nio.ByteBuffer;

/** The exported functions of libibverbs: {@code createCq} is {@code ibv_create_cq}. A NULL result is 0. */
public interface Ibv {
    long getDeviceList(ByteBuffer count);

    void freeDeviceList(long list);

    String getDeviceName(long device);

    long openDevice(long device);

    int closeDevice(long context);

    int queryDevice(long context, ByteBuffer attributes);

    int queryPort(long context, int port, ByteBuffer attributes);

    int queryGid(long context, int port, int index, ByteBuffer gid);

    int queryPkey(long context, int port, int index, ByteBuffer pkey);

    long allocPd(long context);

    int deallocPd(long pd);

    long regMr(long pd, long address, long length, int access);

    int deregMr(long mr);

    long createCompChannel(long context);

    int destroyCompChannel(long channel);

    long createCq(long context, int entries, long cqContext, long channel, int vector);

    int resizeCq(long cq, int entries);

    int destroyCq(long cq);

    long createSrq(long pd, ByteBuffer attributes);

    int destroySrq(long srq);

    long createQp(long pd, ByteBuffer attributes);

    int modifyQp(long qp, ByteBuffer attributes, int mask);

    int destroyQp(long qp);

    int getCqEvent(long channel, ByteBuffer cq, ByteBuffer cqContext);

    void ackCqEvents(long cq, int count);

    int getAsyncEvent(long context, ByteBuffer event);

    void ackAsyncEvent(ByteBuffer event);
}
