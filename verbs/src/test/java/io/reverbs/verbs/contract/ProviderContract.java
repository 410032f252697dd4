package io.reverbs.verbs.contract;

import io.reverbs.verbs.Provider;
import org.junit.jupiter.api.Nested;

/** What every provider must do, with Soft-RoCE as the reference. A provider's test extends this and names it. */
public abstract class ProviderContract {
    /** Called for each of the two devices of a test, which must be able to reach each other. */
    protected abstract Provider provider();

    /** Only Soft-RoCE may say no: it lets a window's key reach the whole region. */
    protected boolean checksWindowBounds() {
        return true;
    }

    @Nested
    class States extends StateContract {
        States() {
            super(ProviderContract.this::provider);
        }
    }

    @Nested
    class Transfers extends TransferContract {
        Transfers() {
            super(ProviderContract.this::provider);
        }
    }

    @Nested
    class Queues extends QueueContract {
        Queues() {
            super(ProviderContract.this::provider);
        }
    }

    @Nested
    class Failures extends FailureContract {
        Failures() {
            super(ProviderContract.this::provider);
        }
    }

    @Nested
    class Protection extends ProtectionContract {
        Protection() {
            super(ProviderContract.this::provider);
        }
    }

    @Nested
    class Windows extends WindowContract {
        Windows() {
            super(ProviderContract.this::provider, checksWindowBounds());
        }
    }

    @Nested
    class Channels extends ChannelContract {
        Channels() {
            super(ProviderContract.this::provider);
        }
    }

    @Nested
    class Closing extends CloseContract {
        Closing() {
            super(ProviderContract.this::provider);
        }
    }
}
