package org.braidmpi.btl.openib.verbs;

/** Why a work request failed, in plain words. */
public final class CompletionStatus {
    private CompletionStatus() {}

    public static String explain(int status, int vendorError) {
        return cause(status) + " (completion status " + status + ", vendor error 0x" + Integer.toHexString(vendorError)
                + ")";
    }

    private static String cause(int status) {
        return switch (status) {
            case Codes.WC_LOC_LEN_ERR -> "the message is longer than the receive buffer or the port's limit";
            case Codes.WC_LOC_QP_OP_ERR -> "the device found the request malformed";
            case Codes.WC_LOC_PROT_ERR -> "a local buffer is not registered for this use; it may have been freed";
            case Codes.WC_WR_FLUSH_ERR -> "it was cancelled because the connection had already broken";
            case Codes.WC_MW_BIND_ERR -> "a memory window could not be bound";
            case Codes.WC_BAD_RESP_ERR -> "the peer's device gave a reply that was not expected";
            case Codes.WC_LOC_ACCESS_ERR -> "the peer wrote to protected memory of this rank";
            case Codes.WC_REM_INV_REQ_ERR ->
                "the peer's device refused it as too long, not allowed, or one read too many";
            case Codes.WC_REM_ACCESS_ERR ->
                "the peer's device denied access: the key is stale, the range is wrong, or the memory is read-only";
            case Codes.WC_REM_OP_ERR -> "the peer's device could not complete it";
            case Codes.WC_RETRY_EXC_ERR ->
                "the peer did not answer: it died, a link is down, or the GID, MTU or partition is wrong";
            case Codes.WC_RNR_RETRY_EXC_ERR -> "the peer had no receive buffer for too long";
            case Codes.WC_REM_ABORT_ERR -> "the peer's device aborted it";
            case Codes.WC_FATAL_ERR, Codes.WC_GENERAL_ERR -> "the device or its driver failed; see dmesg";
            case Codes.WC_RESP_TIMEOUT_ERR -> "the reply timed out";
            default -> "the device reported an error that belongs to no feature in use";
        };
    }
}
