package org.braidmpi.testing;

import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lists what other packages can see of a class, one member a line, with type variables erased. */
public final class Signatures {
    private Signatures() {}

    /**
     * The members that the class itself declares. As nearly every method throws MPIException, that is left out, and one
     * that throws nothing is marked [nt].
     */
    public static Set<String> declaredBy(Class<?> type) {
        Set<String> members = new TreeSet<>();
        for (Field field : type.getDeclaredFields()) {
            if (isVisible(field)) {
                members.add(of(field));
            }
        }
        for (Method method : type.getDeclaredMethods()) {
            if (isVisible(method)) {
                members.add(of(method, name(method.getReturnType()) + " " + method.getName()));
            }
        }
        for (Executable constructor : type.getDeclaredConstructors()) {
            if (isVisible(constructor)) {
                members.add(of(constructor, name(type)));
            }
        }
        return members;
    }

    public static String of(Field field) {
        String modifiers = Modifier.toString(field.getModifiers() & ~Modifier.PUBLIC);
        return (modifiers + " " + name(field.getType()) + " " + field.getName()).trim();
    }

    public static String name(Class<?> type) {
        return type.getCanonicalName().replaceFirst("^(java\\.lang|java\\.nio|mpi)\\.", "");
    }

    private static boolean isVisible(Member member) {
        return (member.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0;
    }

    private static String of(Executable member, String head) {
        String modifiers =
                Modifier.toString(member.getModifiers() & (Modifier.PROTECTED | Modifier.STATIC | Modifier.ABSTRACT));
        String parameters =
                Stream.of(member.getParameterTypes()).map(Signatures::name).collect(Collectors.joining(", "));
        List<String> thrown = Stream.of(member.getExceptionTypes())
                .map(Signatures::name)
                .sorted()
                .toList();
        String clause = thrown.isEmpty() ? "  [nt]" : thrown.equals(List.of("MPIException")) ? "" : " " + thrown;
        return (modifiers + " " + head + "(" + parameters + ")" + clause).trim();
    }
}
