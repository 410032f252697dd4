package io.reverbs.benchmarks.harness;

import static java.util.Objects.requireNonNull;

import com.google.gson.Gson;
import com.google.gson.JsonParser;
import java.util.LinkedHashMap;
import java.util.Map;

/** What a run measured: the {@link Figure}s by their keys, and any others that the subject added. */
public record Result(Trial trial, Map<String, Double> figures) {
    public double get(Figure figure) {
        return requireNonNull(figures.get(figure.key()), figure.key());
    }

    public String toJson() {
        Map<String, Object> fields = settings(trial);
        fields.putAll(figures);
        return new Gson().toJson(fields);
    }

    /** Reads what {@link #toJson} wrote for the same trial. */
    public static Result fromJson(Trial trial, String json) {
        var fields = JsonParser.parseString(json).getAsJsonObject();
        settings(trial).keySet().forEach(fields::remove);
        Map<String, Double> figures = new LinkedHashMap<>();
        fields.asMap().forEach((key, value) -> figures.put(key, value.getAsDouble()));
        return new Result(trial, figures);
    }

    private static Map<String, Object> settings(Trial trial) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("subject", trial.subject());
        fields.put("workload", trial.workload().name());
        fields.put("api", trial.api().toString());
        fields.put("size", trial.size());
        fields.put("depth", trial.depth());
        fields.put("sessions", trial.sessions());
        if (trial.offeredRate() > 0) {
            fields.put("offered_per_s", trial.offeredRate());
        }
        return fields;
    }
}
