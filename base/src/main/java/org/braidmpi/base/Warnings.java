package org.braidmpi.base;

/** The one way to tell the user something that does not stop the job. Any thread may use it. */
public final class Warnings {
    private static final String SIGNATURE = "braid: ";

    private Warnings() {}

    public static void print(String message) {
        System.err.println(signed(message));
    }

    /** The message, starting with Braid's name. */
    public static String signed(String message) {
        return message.startsWith(SIGNATURE) ? message : SIGNATURE + message;
    }
}
