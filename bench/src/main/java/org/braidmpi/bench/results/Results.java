package org.braidmpi.bench.results;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;

/**
 * One run. The file holds only what was measured, and reports derive the rest. Saved files must open in every later
 * release: a field may be added, but none may be renamed or change its meaning without a new version and a reader for
 * the old one.
 *
 * @param context the machine, the versions and the command
 * @param contenders the command that started each contender, by setting and name
 */
public record Results(Map<String, String> context, Map<String, String> contenders, List<Cell> cells) {
    private static final String FORMAT = "braid-bench";
    private static final int VERSION = 1;
    private static final Gson GSON =
            new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create();

    /** Replaces the file in one step, so that an interrupted run leaves a whole one. */
    public void save(Path file) throws IOException {
        JsonObject json = new JsonObject();
        json.addProperty("format", FORMAT);
        json.addProperty("version", VERSION);
        GSON.toJsonTree(this).getAsJsonObject().asMap().forEach(json::add);
        String text = GSON.toJson(json) + "\n";
        if (Files.isSymbolicLink(file) || (Files.exists(file) && !Files.isRegularFile(file))) {
            Files.writeString(file, text);
            return;
        }
        Path draft = file.resolveSibling(file.getFileName() + ".part");
        Files.writeString(draft, text);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }

    public static Results load(Path file) throws IOException {
        try {
            JsonObject json = JsonParser.parseString(new String(Files.readAllBytes(file), StandardCharsets.UTF_8))
                    .getAsJsonObject();
            if (!FORMAT.equals(field(json, "format").getAsString())) {
                throw new JsonParseException("its format is " + json.get("format"));
            }
            int version = field(json, "version").getAsInt();
            if (version > VERSION) {
                throw new IOException(file + " has version " + version + " of the format, and this release reads up to "
                        + VERSION + "; use a later Braid");
            }
            requireFields(json);
            return GSON.fromJson(json, Results.class);
        } catch (JsonParseException | IllegalStateException | UnsupportedOperationException | NumberFormatException e) {
            throw new IOException(file + " does not hold results of braid bench: " + e.getMessage(), e);
        }
    }

    private static void requireFields(JsonObject json) {
        require(json, "context", "contenders");
        for (JsonElement cell : field(json, "cells").getAsJsonArray()) {
            require(cell, "unit", "failures");
            require(field(cell, "subject"), "row", "operation", "size", "ranks", "transport", "data", "memory");
            for (JsonElement series : field(cell, "series").getAsJsonArray()) {
                require(series, "name", "details");
                if (field(series, "values").getAsJsonArray().isEmpty()) {
                    throw new JsonParseException("a series has no values");
                }
            }
        }
    }

    private static void require(JsonElement object, String... names) {
        for (String name : names) {
            field(object, name);
        }
    }

    private static JsonElement field(JsonElement object, String name) {
        JsonElement value = object.getAsJsonObject().get(name);
        if (value == null || value.isJsonNull()) {
            throw new JsonParseException("the field \"" + name + "\" is missing");
        }
        return value;
    }
}
