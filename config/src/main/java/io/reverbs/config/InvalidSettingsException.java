package io.reverbs.config;

import java.util.List;

/** Everything that is wrong with a configuration, one problem a line. It never quotes a secret. */
public final class InvalidSettingsException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    private final String[] problems;

    InvalidSettingsException(List<String> problems) {
        super("Invalid Reverbs settings:\n  " + String.join("\n  ", problems));
        this.problems = problems.toArray(String[]::new);
    }

    /** One sentence for each problem, with its key, its value and what is allowed. */
    public List<String> problems() {
        return List.of(problems);
    }
}
