package org.braidmpi.launcher.options;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The options that were given, for the job or for one of its programs. Of a repeated option the last one counts. */
public final class Options {
    private final List<Given> given = new ArrayList<>();

    /** One use of an option, with the name as the user spelled it. */
    public record Given(Option option, String spelling, List<String> operands) {
        public String value() {
            return operands.get(0);
        }

        public LaunchError invalid(String expected) {
            return new LaunchError(spelling + " is \"" + value() + "\", but must be " + expected);
        }
    }

    void add(Given use) {
        given.add(use);
    }

    /** Adds a use that any given so far overrides. */
    void addDefault(Given use) {
        given.add(0, use);
    }

    List<Given> all() {
        return given;
    }

    public List<Given> all(Option option) {
        List<Given> uses = new ArrayList<>();
        for (Given use : given) {
            if (use.option() == option) {
                uses.add(use);
            }
        }
        return uses;
    }

    public @Nullable Given last(Option option) {
        List<Given> uses = all(option);
        return uses.isEmpty() ? null : uses.get(uses.size() - 1);
    }

    public boolean has(Option option) {
        return last(option) != null;
    }

    public String text(Option option, String otherwise) {
        Given use = last(option);
        return use == null ? otherwise : use.value();
    }

    /** The items of every use of an option that takes a list with commas. */
    public List<String> items(Option option) {
        List<String> items = new ArrayList<>();
        for (Given use : all(option)) {
            for (String item : use.value().split(",")) {
                if (!item.isBlank()) {
                    items.add(item.strip());
                }
            }
        }
        return items;
    }

    /** The option's number, or 0 if it was not given. */
    public int positive(Option option) {
        Given use = last(option);
        if (use == null) {
            return 0;
        }
        int number = Words.natural(use.value());
        if (number < 1) {
            throw use.invalid("a whole number from 1 to " + Words.LARGEST_NUMBER);
        }
        return number;
    }

    /** Whether the hosts were given in Hydra's way, which changes what a bare name and a surplus of ranks mean. */
    public boolean hydraStyle() {
        return has(Option.HYDRA_FILE) || has(Option.HYDRA_HOSTS) || has(Option.HYDRA_PER_HOST);
    }
}
