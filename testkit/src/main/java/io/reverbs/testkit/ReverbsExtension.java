package io.reverbs.testkit;

import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives each test a {@link Fabric} of its own, as a parameter of the test, its set-up methods or its class's
 * constructor. Afterwards it stops the engines and fails the test if anything leaked.
 *
 * <p>The seed is 0 unless the system property or JUnit parameter {@code reverbs.testkit.seed} says otherwise.
 */
public final class ReverbsExtension implements ParameterResolver, AfterEachCallback {
    private static final ExtensionContext.Namespace NAMESPACE = ExtensionContext.Namespace.create(Fabric.class);
    private static final String SEED = "reverbs.testkit.seed";

    private record Run(Fabric fabric, long seed, Set<Thread> threadsBefore) {}

    @Override
    public ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext root) {
        return ExtensionContextScope.TEST_METHOD;
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Fabric.class;
    }

    @Override
    public Fabric resolveParameter(ParameterContext parameter, ExtensionContext context) {
        if (context.getTestMethod().isEmpty()) {
            throw new IllegalStateException("A fabric serves one test, so a whole class cannot share it");
        }
        return context.getStore(NAMESPACE).getOrComputeIfAbsent(Run.class, _ -> start(context), Run.class).fabric;
    }

    @Override
    public void afterEach(ExtensionContext context) {
        Run run = context.getStore(NAMESPACE).remove(Run.class, Run.class);
        if (run == null) {
            return;
        }
        context.getExecutionException()
                .ifPresent(failure ->
                        failure.addSuppressed(new Story("With " + SEED + "=" + run.seed + ":\n" + run.fabric.story())));
        try {
            run.fabric.close();
        } finally {
            run.fabric.actorTestKit().shutdownTestKit();
        }
        Set<Thread> leaked = engineThreads();
        leaked.removeAll(run.threadsBefore);
        if (!leaked.isEmpty()) {
            throw new AssertionError("Threads leaked: " + leaked);
        }
    }

    private static Run start(ExtensionContext context) {
        long seed = context.getConfigurationParameter(SEED, Long::parseLong).orElse(0L);
        return new Run(new Fabric(Fabric.newActorTestKit(), seed), seed, engineThreads());
    }

    private static Set<Thread> engineThreads() {
        Set<Thread> threads = new HashSet<>(Thread.getAllStackTraces().keySet());
        threads.removeIf(thread -> !thread.getName().startsWith("reverbs-"));
        return threads;
    }

    /** Rides on a test's failure, to show what led to it. */
    private static final class Story extends Exception {
        private static final long serialVersionUID = 1;

        Story(String text) {
            super(text, null, false, false);
        }
    }
}
