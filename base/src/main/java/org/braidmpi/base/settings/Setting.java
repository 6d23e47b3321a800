package org.braidmpi.base.settings;

import java.util.List;
import java.util.Locale;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;

/** The declaration of one setting. {@code braid info} and the manual's table are made from these. */
public abstract class Setting<T> {
    private final String name;
    private final String type;
    private final String defaultText;
    private final String help;

    Setting(String name, String type, String defaultText, String help) {
        this.name = name;
        this.type = type;
        this.defaultText = defaultText;
        this.help = help;
    }

    public static Setting<String> text(String name, String defaultValue, String help) {
        return new Setting<>(name, "text", defaultValue, help) {
            @Override
            public String parse(String text) {
                return text;
            }
        };
    }

    public static Setting<String> choice(String name, String defaultValue, List<String> choices, String help) {
        return new Setting<>(name, String.join(", ", choices), defaultValue, help) {
            @Override
            public String parse(String text) {
                String chosen = text.toLowerCase(Locale.ROOT);
                if (!choices.contains(chosen)) {
                    throw invalid(text, "one of " + type());
                }
                return chosen;
            }
        };
    }

    public static Setting<Boolean> flag(String name, boolean defaultValue, String help) {
        return new Setting<>(name, "flag", String.valueOf(defaultValue), help) {
            @Override
            public Boolean parse(String text) {
                return switch (text.toLowerCase(Locale.ROOT)) {
                    case "1", "true", "yes", "on", "enabled" -> true;
                    case "0", "false", "no", "off", "disabled" -> false;
                    default -> throw invalid(text, "true or false");
                };
            }
        };
    }

    public static Setting<Integer> integer(String name, int defaultValue, int min, int max, String help) {
        return new Setting<>(name, "integer", String.valueOf(defaultValue), help) {
            @Override
            public Integer parse(String text) {
                return (int) number(text, min, max);
            }
        };
    }

    /** A number of bytes, which may end in k, m or g. */
    public static Setting<Long> bytes(String name, String defaultValue, long min, long max, String help) {
        return new Setting<>(name, "bytes", defaultValue, help) {
            @Override
            public Long parse(String text) {
                return number(text, min, max);
            }
        };
    }

    /** Throws an {@link MpiError} that names the setting if the text is not a value of it. */
    public abstract T parse(String text);

    public final String name() {
        return name;
    }

    public final String type() {
        return type;
    }

    public final String defaultText() {
        return defaultText;
    }

    public final String help() {
        return help;
    }

    final long number(String text, long min, long max) {
        String lower = text.toLowerCase(Locale.ROOT);
        int unit = lower.isEmpty() ? 0 : "kmg".indexOf(lower.charAt(lower.length() - 1)) + 1;
        String digits = unit == 0 ? lower : lower.substring(0, lower.length() - 1);
        long value;
        try {
            long plain = digits.startsWith("0x") ? Long.parseLong(digits.substring(2), 16) : Long.parseLong(digits);
            value = Math.multiplyExact(plain, 1L << (10 * unit));
        } catch (NumberFormatException | ArithmeticException e) {
            throw invalid(text, "a whole number from " + min + " to " + max);
        }
        if (value < min || value > max) {
            throw invalid(text, "from " + min + " to " + max);
        }
        return value;
    }

    final MpiError invalid(String text, String expected) {
        return new MpiError(ErrorClass.ARG, "the setting " + name + " is \"" + text + "\", but must be " + expected);
    }
}
