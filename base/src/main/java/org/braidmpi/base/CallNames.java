package org.braidmpi.base;

/** The names by which the program knows the calls, for the reports that mention them. */
public enum CallNames {
    /** Those of the package {@code mpi}. */
    MPI("Finalize", "use sendRecv, or post the receive first with iRecv"),

    /** Those of the package {@code org.braidmpi}. */
    TYPED("close", "use sendReceive, or start the receive first with nonblocking().receive");

    private final String finalizer;
    private final String exchangeAdvice;

    CallNames(String finalizer, String exchangeAdvice) {
        this.finalizer = finalizer;
        this.exchangeAdvice = exchangeAdvice;
    }

    /** The call that ends a rank's part in the job. */
    public String finalizer() {
        return finalizer;
    }

    /** What to do about two ranks that both send first. */
    public String exchangeAdvice() {
        return exchangeAdvice;
    }

    public String blocking(CollectiveKind kind) {
        if (this == MPI) {
            return kind.methodName();
        }
        return switch (kind) {
            case BCAST -> "broadcast";
            case EX_SCAN -> "exclusiveScan";
            default -> kind.methodName().substring(0, kind.methodName().length() - (kind.isVector() ? 1 : 0));
        };
    }

    public String nonblocking(CollectiveKind kind) {
        return this == MPI ? kind.methodName(false) : "nonblocking()." + blocking(kind);
    }
}
