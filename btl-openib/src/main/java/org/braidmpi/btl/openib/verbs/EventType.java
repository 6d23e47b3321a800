package org.braidmpi.btl.openib.verbs;

import org.jspecify.annotations.Nullable;

/** The asynchronous events of a device. The ordinal is the library's number, and the name follows IBV_EVENT_. */
public enum EventType {
    CQ_ERR(Effect.BREAKS_DEVICE, "the completion queue overflowed or failed"),
    QP_FATAL(Effect.BREAKS_CONNECTION, "the connection broke inside the local device"),
    QP_REQ_ERR(Effect.BREAKS_CONNECTION, "the peer sent a request that is not valid"),
    QP_ACCESS_ERR(
            Effect.BREAKS_CONNECTION,
            "the peer touched this rank's memory with a stale key, a wrong range or no permission"),
    COMM_EST(Effect.NONE, "the first packet arrived"),
    SQ_DRAINED(Effect.NONE, "a send queue has drained"),
    PATH_MIG(Effect.NONE, "a connection moved to its other path"),
    PATH_MIG_ERR(Effect.WARNS, "a connection could not move to its other path"),
    DEVICE_FATAL(Effect.BREAKS_DEVICE, "the device failed or was removed; see dmesg"),
    PORT_ACTIVE(Effect.WARNS, "the link is up again"),
    PORT_ERR(Effect.WARNS, "the link went down; check the cable and the switch"),
    LID_CHANGE(Effect.WARNS, "the subnet manager changed the port's address, so connections may break"),
    PKEY_CHANGE(Effect.WARNS, "the port's partitions changed, so connections may break"),
    SM_CHANGE(Effect.NONE, "another subnet manager took over"),
    SRQ_ERR(Effect.BREAKS_DEVICE, "the shared receive queue failed"),
    SRQ_LIMIT_REACHED(Effect.NONE, "receive buffers are running low"),
    QP_LAST_WQE_REACHED(Effect.NONE, "a closed connection will receive no more"),
    CLIENT_REREGISTER(Effect.NONE, "the subnet manager asked its clients to register again"),
    GID_CHANGE(Effect.WARNS, "the port's IP addresses changed, so connections may break"),
    WQ_FATAL(Effect.BREAKS_DEVICE, "a work queue failed"),
    DEVICE_SPEED_CHANGE(Effect.NONE, "the link's speed changed");

    public enum Effect {
        NONE,
        WARNS,
        BREAKS_CONNECTION,
        BREAKS_DEVICE
    }

    private final Effect effect;
    private final String meaning;

    EventType(Effect effect, String meaning) {
        this.effect = effect;
        this.meaning = meaning;
    }

    /** Null for an event of a later library. */
    public static @Nullable EventType of(int number) {
        return number >= 0 && number < values().length ? values()[number] : null;
    }

    public Effect effect() {
        return effect;
    }

    /** Whether the event names a port. A context hears of all the ports of its device. */
    public boolean namesPort() {
        return switch (this) {
            case PORT_ACTIVE, PORT_ERR, LID_CHANGE, PKEY_CHANGE, SM_CHANGE, CLIENT_REREGISTER, GID_CHANGE -> true;
            default -> false;
        };
    }

    public String explain() {
        return meaning + " (IBV_EVENT_" + name() + ")";
    }
}
