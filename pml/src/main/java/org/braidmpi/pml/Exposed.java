package org.braidmpi.pml;

/** Where a sender has exposed its message. It is filled again for each. */
final class Exposed {
    long address;
    long key;

    /** The sender does nothing else until the message has been taken. */
    boolean senderWaits;

    Exposed set(long newAddress, long newKey, boolean waits) {
        address = newAddress;
        key = newKey;
        senderWaits = waits;
        return this;
    }
}
