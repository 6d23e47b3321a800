package org.braidmpi.launcher.options;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A file of {@code name = value} lines. As in Open MPI's tune files, a line may also hold --mca and -x options. */
public record SettingsFile(Map<String, String> settings, List<String> exports) {
    public static SettingsFile read(String file) {
        return parse(TextLine.read("settings file", file));
    }

    public static SettingsFile parse(List<TextLine> lines) {
        SettingsFile file = new SettingsFile(new LinkedHashMap<>(), new ArrayList<>());
        for (TextLine line : lines) {
            if (line.text().startsWith("-")) {
                file.addOptions(line);
                continue;
            }
            int equals = line.text().indexOf('=');
            if (equals < 0) {
                throw line.invalid("expected name = value");
            }
            String value = line.text().substring(equals + 1).strip();
            boolean quoted = value.length() > 1
                    && (value.charAt(0) == '"' || value.charAt(0) == '\'')
                    && value.indexOf(value.charAt(0), 1) == value.length() - 1;
            file.add(line, line.text().substring(0, equals), quoted ? value.substring(1, value.length() - 1) : value);
        }
        return file;
    }

    private void addOptions(TextLine line) {
        List<String> words;
        try {
            words = Words.split(line.text());
        } catch (LaunchError e) {
            throw line.invalid("a quote is not closed");
        }
        for (int i = 0; i < words.size(); ) {
            Option option = words.get(i).startsWith("-") ? Option.named(words.get(i)) : null;
            if (option == Option.MCA && i + 2 < words.size()) {
                add(line, words.get(i + 1), words.get(i + 2));
                i += 3;
            } else if (option == Option.EXPORT && i + 1 < words.size()) {
                exports.add(words.get(i + 1));
                i += 2;
            } else {
                throw line.invalid("expected --mca NAME VALUE or -x NAME=VALUE");
            }
        }
    }

    private void add(TextLine line, String spelling, String value) {
        String name = GivenSettings.normalName(spelling);
        if (!GivenSettings.isName(name)) {
            throw line.invalid("a setting's name has only letters, digits and underscores");
        }
        settings.put(name, value);
    }
}
