package io.reverbs.samples.store;

import java.io.IOException;
import java.util.List;

/** The cluster could not do what was asked. The message says what each node answered. */
public final class StoreException extends IOException {
    private static final long serialVersionUID = 1;

    StoreException(String summary, List<String> reasons) {
        super(reasons.isEmpty() ? summary : summary + " (" + String.join("; ", reasons) + ")");
    }
}
