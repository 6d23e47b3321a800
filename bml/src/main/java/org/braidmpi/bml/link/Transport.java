package org.braidmpi.bml.link;

import org.braidmpi.bml.btl.Btl;

/** A transport that both ends of a pair have, with the address that the peer published for it. */
public record Transport(String name, Btl btl, byte[] address) {}
