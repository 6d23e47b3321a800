package org.braidmpi.base.settings;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.braidmpi.base.error.MpiError;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
    private static final Setting<Long> SIZE = Setting.bytes("size", "4k", 0, 1L << 32, "");
    private static final Setting<Boolean> FLAG = Setting.flag("flag", false, "");

    @ParameterizedTest
    @CsvSource({"0,0", "' 12 ',12", "64K,65536", "3m,3145728", "4g,4294967296", "0x10,16"})
    void sizesMayHaveAUnit(String text, long expected) {
        assertEquals(expected, Settings.DEFAULTS.with("size", text).get(SIZE));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "k", "-1", "5g", "1.5k", "twelve", "9999999999999g"})
    void aBadValueNamesTheSettingAndTheValue(String text) {
        MpiError error = assertThrows(
                MpiError.class, () -> Settings.DEFAULTS.with("size", text).get(SIZE));
        assertTrue(
                error.getMessage().startsWith("the setting size is \"" + text + "\", but must be"), error::getMessage);
    }

    @Test
    void defaultsApplyUntilAValueIsGiven() {
        assertEquals(4096, Settings.DEFAULTS.get(SIZE));
        assertFalse(Settings.DEFAULTS.get(FLAG));
        assertTrue(Settings.DEFAULTS.with("flag", "YES").get(FLAG));
        assertThrows(MpiError.class, () -> Settings.DEFAULTS.with("flag", "2").get(FLAG));
    }
}
