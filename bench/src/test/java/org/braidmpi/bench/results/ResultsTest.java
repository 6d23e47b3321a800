package org.braidmpi.bench.results;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import org.braidmpi.bench.report.Markdown;
import org.braidmpi.bench.report.Pages;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResultsTest {
    @TempDir
    Path folder;

    /** The file is as the first release wrote it. It must never be edited. */
    private static Results firstVersion() throws Exception {
        return Results.load(
                Path.of(ResultsTest.class.getResource("/results-v1.json").toURI()));
    }

    @Test
    void theFirstVersionOpensAndSurvivesSaving() throws Exception {
        Results results = firstVersion();
        Cell cell = results.cells().get(0);
        assertEquals(new Subject("shm", "pingpong", 8, 2, "sm", "untouched", "arrays"), cell.subject());
        assertEquals(List.of(100.0, 250.0, 110.0), cell.braid().orElseThrow().values());
        assertEquals(180, cell.braid().orElseThrow().percentile("p99"));
        assertNull(cell.braid().orElseThrow().percentile("p999"));
        results.save(folder.resolve("again.json"));
        assertEquals(results, Results.load(folder.resolve("again.json")));
    }

    @Test
    void onlyFiguresOfOneRoundAreDivided() throws Exception {
        Cell.Match match = firstVersion().cells().get(0).hardestMatch().orElseThrow();
        assertEquals("ompi5/copy", match.rival().name());
        assertEquals(0.55, match.ratio(), 1e-9);
        assertEquals(0.5, match.least(), 1e-9);
        assertEquals(0.625, match.greatest(), 1e-9);
    }

    @Test
    void theSummaryShowsLossesAndOwnRatios() throws Exception {
        String summary = Markdown.summary(firstVersion());
        assertTrue(
                summary.contains("untouched data | best peer | 2 | 1.10 | 2.20 | mean ≤ 0.85, worst ≤ 1.1 | no |"),
                summary);
        assertTrue(summary.contains("| its time among 10 | 1 | 1.50 | 1.50 | worst ≤ 2.0 | yes |"), summary);
    }

    @Test
    void chartsAreWellFormedAndLabelled() throws Exception {
        Pages.write(firstVersion(), folder);
        Map<String, String> labels = Map.of("summary", "1.10", "shm-untouched", "2.20", "matching", "300 ns");
        for (Map.Entry<String, String> label : labels.entrySet()) {
            Path chart = folder.resolve(label.getKey() + ".svg");
            String text = DocumentBuilderFactory.newInstance()
                    .newDocumentBuilder()
                    .parse(chart.toFile())
                    .getDocumentElement()
                    .getTextContent();
            assertTrue(text.contains(label.getValue()), text);
            assertTrue(Files.readString(folder.resolve("index.html")).contains(Files.readString(chart)));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        ''                                        | does not hold results
        \u00ff\u00fe                              | does not hold results
        [1, 2]                                    | does not hold results
        {"format": "other"}                       | its format is "other"
        {"format": "braid-bench", "version": 1}   | "context" is missing
        {"format": "braid-bench", "version": 99}  | use a later Braid
        """)
    void otherFilesAreRefusedByName(String text, String reason) throws IOException {
        Path file = Files.writeString(folder.resolve("bad.json"), text, StandardCharsets.ISO_8859_1);
        String message =
                assertThrows(IOException.class, () -> Results.load(file)).getMessage();
        assertTrue(message.contains(file.toString()) && message.contains(reason), message);
    }
}
