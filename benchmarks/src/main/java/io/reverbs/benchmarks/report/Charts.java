package io.reverbs.benchmarks.report;

import io.reverbs.benchmarks.harness.Result;
import io.reverbs.benchmarks.harness.Trial;
import java.awt.Color;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.knowm.xchart.BitmapEncoder;
import org.knowm.xchart.CategoryChart;
import org.knowm.xchart.CategoryChartBuilder;
import org.knowm.xchart.VectorGraphicsEncoder;

/** Draws each workload's headline figure as bars. */
public final class Charts {
    private static final Color BAR = new Color(0x9CC3E6);

    private Charts() {}

    /** Writes {@code bench-WORKLOAD.svg} and {@code .png} into the folder. */
    public static void draw(Table table, Path folder) throws IOException {
        System.setProperty("java.awt.headless", "true");
        Files.createDirectories(folder);
        for (var workload : table.byWorkload().entrySet()) {
            CategoryChart chart = chart(workload.getValue());
            String file = folder.resolve("bench-" + workload.getKey().name()).toString();
            BitmapEncoder.saveBitmap(chart, file, BitmapEncoder.BitmapFormat.PNG);
            VectorGraphicsEncoder.saveVectorGraphic(chart, file, VectorGraphicsEncoder.VectorGraphicsFormat.SVG);
        }
    }

    private static CategoryChart chart(List<Result> results) {
        Trial trial = results.getFirst().trial();
        CategoryChart chart = new CategoryChartBuilder()
                .width(960)
                .height(480)
                .title(Table.title(trial))
                .yAxisTitle(trial.workload().headline().title())
                .build();
        chart.getStyler()
                .setLabelsVisible(true)
                .setLabelsPosition(1.0)
                .setLabelsFontColorAutomaticEnabled(false)
                .setXAxisLabelRotation(30)
                .setPlotGridVerticalLinesVisible(false)
                .setYAxisMin(0.0)
                .setLegendVisible(false)
                .setDecimalPattern("#,##0.##")
                .setChartBackgroundColor(Color.WHITE);
        List<String> labels =
                results.stream().map(result -> Table.label(result.trial())).toList();
        List<Double> values = results.stream()
                .map(result -> Double.valueOf(Table.rounded(Table.headline(result))))
                .toList();
        chart.addSeries("median", labels, values).setFillColor(BAR);
        return chart;
    }
}
