package io.reverbs.benchmarks.report;

import io.reverbs.benchmarks.harness.Figure;
import io.reverbs.benchmarks.harness.Result;
import io.reverbs.benchmarks.harness.Trial;
import java.awt.Color;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.knowm.xchart.BitmapEncoder;
import org.knowm.xchart.CategoryChart;
import org.knowm.xchart.CategoryChartBuilder;
import org.knowm.xchart.VectorGraphicsEncoder;

/** Draws each workload's headline figure as bars. */
public final class Charts {
    private static final Color BAR = new Color(0x9CC3E6);

    private Charts() {}

    /** Writes {@code bench-WORKLOAD.svg} and {@code .png} into the folder. Another shape adds to the name. */
    public static void draw(Table table, Path folder) throws IOException {
        System.setProperty("java.awt.headless", "true");
        Files.createDirectories(folder);
        for (List<Result> section : table.sections()) {
            Trial trial = section.getFirst().trial();
            Map<String, Double> bars = bars(section, trial.workload().headline());
            if (bars.isEmpty()) {
                continue;
            }
            CategoryChart chart = chart(trial, bars);
            String file = folder.resolve(fileName(trial)).toString();
            BitmapEncoder.saveBitmap(chart, file, BitmapEncoder.BitmapFormat.PNG);
            VectorGraphicsEncoder.saveVectorGraphic(chart, file, VectorGraphicsEncoder.VectorGraphicsFormat.SVG);
        }
    }

    private static String fileName(Trial trial) {
        return "bench-" + trial.workload()
                + (trial.size() == trial.workload().size() ? "" : "-" + trial.size() + "B")
                + (trial.sessions() == 1 ? "" : "-" + trial.sessions() + "-sessions");
    }

    private static Map<String, Double> bars(List<Result> results, Figure figure) {
        Map<String, Double> bars = new LinkedHashMap<>();
        for (Result result : results) {
            Double value = result.figures().get(figure.key());
            if (value != null) {
                bars.put(Table.label(result.trial()), Double.valueOf(Table.rounded(value)));
            }
        }
        return bars;
    }

    private static CategoryChart chart(Trial trial, Map<String, Double> bars) {
        CategoryChart chart = new CategoryChartBuilder()
                .width(960)
                .height(560)
                .title(Table.title(trial))
                .yAxisTitle(trial.workload().headline().title())
                .build();
        chart.getStyler()
                .setLabelsVisible(true)
                .setLabelsPosition(1.0)
                .setLabelsFontColorAutomaticEnabled(false)
                .setXAxisLabelRotation(90)
                .setPlotGridVerticalLinesVisible(false)
                .setYAxisMin(0.0)
                .setLegendVisible(false)
                .setDecimalPattern("#,##0.##")
                .setChartBackgroundColor(Color.WHITE);
        chart.addSeries("median", List.copyOf(bars.keySet()), List.copyOf(bars.values()))
                .setFillColor(BAR);
        return chart;
    }
}
