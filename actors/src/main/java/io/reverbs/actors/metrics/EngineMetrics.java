package io.reverbs.actors.metrics;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.reverbs.actors.Engine;
import io.reverbs.actors.EngineStats;
import io.reverbs.engine.Counter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;

/**
 * Shows an engine's {@link EngineStats} as meters named {@code reverbs.*} and tagged with the engine's name. They are
 * read on the registry's thread, at no cost to a loop, and leave the registry when the engine stops.
 */
public final class EngineMetrics implements MeterBinder {
    private static final String ERRORS = "errors.";
    private static final Map<String, ToDoubleFunction<EngineStats>> GAUGES = Map.of(
            "sessions.open", EngineStats::sessions,
            "queue.pairs", EngineStats::queuePairs,
            "transfers.ready", EngineStats::readyTransfers,
            "staging.bytes", EngineStats::stagingBytes,
            "pool.registered.bytes", EngineStats::registeredBytes,
            "pool.leased.bytes", EngineStats::leasedBytes,
            "pool.buffers", EngineStats::buffers,
            "pool.waiting", EngineStats::waitingLeases);

    private final Engine engine;
    private final Tags tags;

    public EngineMetrics(Engine engine) {
        this.engine = engine;
        this.tags = Tags.of("engine", engine.address().name());
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        List<Meter> meters = new ArrayList<>();
        for (Counter counter : Counter.values()) {
            if (counter != Counter.REBUILDS && counter != Counter.REBUILD_NANOS) {
                meters.add(counter(counter).register(registry));
            }
        }
        GAUGES.forEach((name, value) -> meters.add(Gauge.builder("reverbs." + name, engine, reading(value))
                .tags(tags)
                .register(registry)));
        meters.add(FunctionTimer.builder(
                        "reverbs.rebuilds",
                        engine,
                        source -> source.stats().count(Counter.REBUILDS),
                        reading(stats -> stats.count(Counter.REBUILD_NANOS)),
                        TimeUnit.NANOSECONDS)
                .tags(tags)
                .register(registry));
        meters.add(TimeGauge.builder(
                        "reverbs.loop.longest.turn",
                        engine,
                        TimeUnit.NANOSECONDS,
                        reading(stats -> stats.longestRecentTurn().toNanos()))
                .tags(tags)
                .register(registry));
        engine.whenStopped().thenRun(() -> meters.forEach(registry::remove));
    }

    private FunctionCounter.Builder<Engine> counter(Counter counter) {
        String name = counter.name().toLowerCase(Locale.ROOT).replace('_', '.');
        boolean isError = name.startsWith(ERRORS);
        return FunctionCounter.builder(
                        "reverbs." + (isError ? "errors" : name), engine, reading(stats -> stats.count(counter)))
                .tags(isError ? tags.and("class", name.substring(ERRORS.length())) : tags);
    }

    private static ToDoubleFunction<Engine> reading(ToDoubleFunction<EngineStats> value) {
        return source -> value.applyAsDouble(source.stats());
    }
}
