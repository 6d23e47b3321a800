package org.braidmpi.pml;

/** Where a sender has exposed its message. It is filled again for each. */
final class RdmaSource {
    long address;
    long key;

    /** The sender does nothing else until the message has been taken. */
    boolean senderWaits;

    RdmaSource set(long newAddress, long newKey, boolean waits) {
        address = newAddress;
        key = newKey;
        senderWaits = waits;
        return this;
    }
}
