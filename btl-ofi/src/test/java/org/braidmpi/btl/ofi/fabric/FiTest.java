package org.braidmpi.btl.ofi.fabric;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The pretend library shares these numbers, so only the headers can show that they are right. */
@Tag(Lab.TAG)
class FiTest {
    private static final Map<String, String> STRUCTS = Map.ofEntries(
            Map.entry("INFO_", "fi_info"),
            Map.entry("TX_", "fi_tx_attr"),
            Map.entry("RX_", "fi_rx_attr"),
            Map.entry("EP_", "fi_ep_attr"),
            Map.entry("DOMAIN_", "fi_domain_attr"),
            Map.entry("FABRIC_", "fi_fabric_attr"),
            Map.entry("AV_ATTR_", "fi_av_attr"),
            Map.entry("CQ_ATTR_", "fi_cq_attr"),
            Map.entry("MR_ATTR_", "fi_mr_attr"),
            Map.entry("ENTRY_", "fi_cq_data_entry"),
            Map.entry("ERROR_", "fi_cq_err_entry"),
            Map.entry("MSG_", "fi_msg_rma"));

    private static final Map<String, String> OTHERS = Map.of(
            "EP_RDM", "FI_EP_RDM",
            "MR_DESC", "offsetof(struct fid_mr, mem_desc)",
            "MR_KEY", "offsetof(struct fid_mr, key)",
            "ENTRY_BYTES", "sizeof(struct fi_cq_data_entry)",
            "CONTEXT_BYTES", "sizeof(struct fi_context2)",
            "AMPLE_BYTES", "256");

    private static String inC(String name) {
        return OTHERS.getOrDefault(
                name,
                STRUCTS.keySet().stream()
                        .filter(name::startsWith)
                        .map(start -> "offsetof(struct " + STRUCTS.get(start) + ", "
                                + name.substring(start.length()).toLowerCase(Locale.ROOT) + ")")
                        .findAny()
                        .orElse("FI_" + name));
    }

    @Test
    void everyNumberIsThatOfTheHeaders(@TempDir Path folder) throws Exception {
        Lab.requireProgram("gcc");
        Lab.require(Files.exists(Path.of("/usr/include/rdma/fabric.h")), "needs libfabric-dev");
        StringBuilder source = new StringBuilder();
        for (String header : List.of("fabric", "fi_domain", "fi_endpoint", "fi_rma", "fi_errno")) {
            source.append("#include <rdma/").append(header).append(".h>\n");
        }
        for (Field field : Fi.class.getFields()) {
            source.append("_Static_assert((long) %s == %sL, \"\");\n".formatted(inC(field.getName()), field.get(null)));
        }
        Process gcc = new ProcessBuilder(
                        "gcc",
                        "-fsyntax-only",
                        Files.writeString(folder.resolve("fi.c"), source).toString())
                .redirectErrorStream(true)
                .start();
        assertEquals("", new String(gcc.getInputStream().readAllBytes(), StandardCharsets.UTF_8));
        assertEquals(0, gcc.waitFor());
    }
}
