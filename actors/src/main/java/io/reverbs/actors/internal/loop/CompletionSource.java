package io.reverbs.actors.internal.loop;

import io.reverbs.verbs.CompletionBatch;
import io.reverbs.verbs.CompletionQueue;
import java.util.function.BooleanSupplier;
import org.apache.pekko.stream.Attributes;
import org.apache.pekko.stream.Outlet;
import org.apache.pekko.stream.SourceShape;
import org.apache.pekko.stream.stage.AbstractOutHandler;
import org.apache.pekko.stream.stage.AsyncCallback;
import org.apache.pekko.stream.stage.GraphStage;
import org.apache.pekko.stream.stage.GraphStageLogic;

/**
 * A completion queue as a stream, to be run on its loop's dispatcher. The queue is polled only on demand, and the one
 * batch is overwritten at the next pull.
 */
public final class CompletionSource extends GraphStage<SourceShape<CompletionBatch>> {
    private static final int BATCH = 64;

    private final Outlet<CompletionBatch> out = Outlet.create("CompletionSource.out");
    private final SourceShape<CompletionBatch> shape = SourceShape.of(out);
    private final Loop loop;
    private final CompletionQueue queue;

    public CompletionSource(Loop loop, CompletionQueue queue) {
        this.loop = loop;
        this.queue = queue;
    }

    @Override
    public SourceShape<CompletionBatch> shape() {
        return shape;
    }

    @Override
    public GraphStageLogic createLogic(Attributes attributes) {
        return new Logic();
    }

    @SuppressWarnings("serial") // Pekko's function types are Serializable; these never are serialized.
    private final class Logic extends GraphStageLogic implements Loop.Poller {
        private final CompletionBatch batch = new CompletionBatch(BATCH);
        private final BooleanSupplier fetch = this::fetch;
        private final Runnable arm = queue::arm;
        private final AsyncCallback<CompletionBatch> deliver = createAsyncCallback(filled -> push(out, filled));
        private final AsyncCallback<RuntimeException> failed = createAsyncCallback(this::failStage);
        /** Whether a pull is waiting for the loop to find something. */
        private boolean demand;

        Logic() {
            super(shape);
            setHandler(out, new AbstractOutHandler() {
                @Override
                public void onPull() {
                    if (loop.waitFor(fetch, arm)) {
                        push(out, batch);
                    } else {
                        demand = true;
                    }
                }
            });
        }

        @Override
        public void preStart() {
            loop.add(this);
        }

        @Override
        public void postStop() {
            loop.remove(this);
        }

        @Override
        public boolean poll() {
            try {
                if (!demand || !fetch()) {
                    return false;
                }
                demand = false;
                deliver.invoke(batch);
            } catch (RuntimeException failure) {
                fail(failure);
            }
            return true;
        }

        @Override
        public void arm() {
            try {
                if (demand) {
                    queue.arm();
                }
            } catch (RuntimeException failure) {
                fail(failure);
            }
        }

        private boolean fetch() {
            return queue.poll(batch) > 0;
        }

        private void fail(RuntimeException failure) {
            demand = false;
            failed.invoke(failure);
        }
    }
}
