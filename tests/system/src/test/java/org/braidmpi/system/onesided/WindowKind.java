package org.braidmpi.system.onesided;

/** Where a test's window lies, which with the transport decides the path of every access. */
enum WindowKind {
    ALLOCATED,
    SHARED,
    /** Over a buffer from MPI.newByteBuffer that is large enough to lie in a shared segment. */
    LIBRARY_BUFFER,
    DIRECT_BUFFER,
    ARRAY,
    DYNAMIC
}
