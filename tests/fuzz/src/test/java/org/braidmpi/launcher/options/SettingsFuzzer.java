package org.braidmpi.launcher.options;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.fuzz.Fuzzer;

/** A settings file, from its bytes to the check of each value; and the same text as the value of every setting. */
public final class SettingsFuzzer implements Fuzzer {
    private final SettingsCatalog catalog = SettingsCatalog.load();
    private final List<Setting<?>> settings = List.copyOf(catalog.all());

    @Override
    public void feed(byte[] input) {
        Setting<?> setting = settings.get(Fuzzer.choice(input, settings.size()));
        byte[] bytes = Fuzzer.rest(input);
        try {
            setting.parse(new String(bytes, StandardCharsets.UTF_8));
        } catch (MpiError refusal) {
            assertTrue(refusal.getMessage().contains(setting.name()), refusal.getMessage());
        }
        try {
            catalog.check(SettingsFile.parse(TextLine.parse("settings", bytes)).settings());
        } catch (LaunchError refusal) {
            assertEquals(LaunchError.USAGE, refusal.status());
        }
    }

    @Override
    public List<byte[]> samples() {
        return Stream.of(
                        "btl = sm,tcp # fast\npml_eager_limit = '0x10k'\nbtl_vader_chunk_size=4k\nmpi_chek = on\n",
                        "--mca btl_tcp_if_include \"10.1.0.0/16\" -x A=b -mca plm fork\n",
                        "64k")
                .map(text -> Fuzzer.choosing(0, text.getBytes(StandardCharsets.UTF_8)))
                .toList();
    }
}
