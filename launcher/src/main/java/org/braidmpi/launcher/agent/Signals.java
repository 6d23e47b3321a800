package org.braidmpi.launcher.agent;

import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** Sends and catches the signals of Unix, which Java's public API cannot. On Windows most of them do nothing. */
public final class Signals {
    private Signals() {}

    /** {@code name} is as {@code kill -s} takes it. Processes that have ended are left out. */
    public static void send(String name, Collection<ProcessHandle> processes) throws InterruptedException {
        List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", "kill -s \"$0\" \"$@\"", name));
        int words = command.size();
        for (ProcessHandle process : processes) {
            if (process.isAlive()) {
                command.add(Long.toString(process.pid()));
            }
        }
        try {
            if (command.size() > words) {
                new ProcessBuilder(command)
                        .redirectError(ProcessBuilder.Redirect.DISCARD)
                        .start()
                        .waitFor();
            }
        } catch (IOException e) {
            // No shell, and so no such signals.
        }
    }

    /**
     * Has the listener called, on a new thread each time, with the name and number of any of these signals. A signal
     * that the system lacks is left out.
     */
    public static void handle(List<String> names, ObjIntConsumer<String> listener) {
        // The module jdk.unsupported exports this for just this use. Naming it in source would draw a warning.
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            for (String name : names) {
                handle(signal, handler, name, listener);
            }
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("this JDK lacks sun.misc.Signal", e);
        }
    }

    private static void handle(Class<?> signal, Class<?> handler, String name, ObjIntConsumer<String> listener)
            throws ReflectiveOperationException {
        try {
            Object one = signal.getConstructor(String.class).newInstance(name);
            int number = (Integer) signal.getMethod("getNumber").invoke(one);
            InvocationHandler call = new InvocationHandler() {
                @Override
                public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) {
                    listener.accept(name, number);
                    return null;
                }
            };
            signal.getMethod("handle", signal, handler)
                    .invoke(
                            null,
                            one,
                            Proxy.newProxyInstance(Signals.class.getClassLoader(), new Class<?>[] {handler}, call));
        } catch (InvocationTargetException unknownHere) {
            // As USR1 is on Windows.
        }
    }
}
