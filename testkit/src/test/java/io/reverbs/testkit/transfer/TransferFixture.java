package io.reverbs.testkit.transfer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.reverbs.actors.ConnectOptions;
import io.reverbs.actors.Engine;
import io.reverbs.actors.Session;
import io.reverbs.actors.transfer.ObjectSources;
import io.reverbs.actors.transfer.Transfer;
import io.reverbs.actors.transfer.TransferClient;
import io.reverbs.actors.transfer.TransferServer;
import io.reverbs.actors.transfer.Transfers;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionHandler;
import io.reverbs.engine.transfer.ByteRange;
import io.reverbs.engine.transfer.Direction;
import io.reverbs.engine.transfer.ObjectSource;
import io.reverbs.engine.transfer.Ticket;
import io.reverbs.engine.transfer.TransferException;
import io.reverbs.engine.transfer.TransferOutcome;
import io.reverbs.engine.transfer.TransferRecord;
import io.reverbs.testkit.Fabric;
import io.reverbs.testkit.Habit;
import io.reverbs.testkit.ReverbsExtension;
import io.reverbs.testkit.TestNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** A client and a server with a shelf each. After every test, nothing may be held and no transfer recorded twice. */
@ExtendWith(ReverbsExtension.class)
abstract class TransferFixture {
    static final int CHUNK = 4096;
    static final int RING = 4 * CHUNK;
    static final int LARGE = 50 * CHUNK + 1;

    /** The smallest object whose source and sink are given the staging itself. */
    static final int IN_PLACE = (1 << 20) + 1;

    private static final String SETTINGS = """
            transfer.chunk-size = 4KiB
            security.secrets {
              default = "the secret of the first", other = "the secret of the second"
              third = "the secret of the third", fourth = "the secret of the fourth"
            }
            """;

    final Shelf store = new Shelf();
    final Shelf local = new Shelf();
    final List<TransferRecord> records = new ArrayList<>();
    Fabric fabric;
    TestNode client;
    TestNode server;
    Session session;
    TransferClient blobs;
    TransferServer service;

    @BeforeEach
    void takeFabric(Fabric given) {
        fabric = given;
    }

    @AfterEach
    void nothingIsHeld() {
        fabric.run(Duration.ofSeconds(2));
        assertThat(List.of(client.engine().stats(), server.engine().stats())).allSatisfy(stats -> {
            assertThat(stats.stagingBytes()).isZero();
            assertThat(stats.readyTransfers()).isZero();
        });
        assertThat(store.unclosed).as("open at the server").isZero();
        assertThat(local.unclosed).as("open at the client").isZero();
        assertThat(records).extracting(TransferRecord::id).doesNotHaveDuplicates();
    }

    void start(String hocon, Habit... habits) {
        start(hocon, hocon, habits);
    }

    void start(String atClient, String atServer, Habit... habits) {
        client = fabric.node("client", SETTINGS + atClient, habits);
        server = fabric.node("server", SETTINGS + atServer, habits);
        service = Transfers.server(server.engine(), store, records::add);
        server.engine().bind("blobs", service);
        session = connect("default");
        blobs = Transfers.client(session);
    }

    Session connect(String principal) {
        Engine engine = client.engine();
        ConnectOptions options = ConnectOptions.from(engine.settings()).withPrincipal(principal);
        return fabric.await(engine.connect(server.address(), "blobs", _ -> SessionHandler.NONE, options));
    }

    static byte[] bytes(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }

    ObjectSource source(int size) {
        return local.watched(ObjectSources.bytes(bytes(size)));
    }

    /** Moves an object from one shelf, where it is called "from", to the other, where it is called "to". */
    Transfer move(Direction direction, int size) {
        if (direction == Direction.PUT) {
            return blobs.put("to", source(size));
        }
        store.objects.put("from", bytes(size));
        return blobs.get("from", local.sink("to"));
    }

    Shelf origin(Direction direction) {
        return direction == Direction.PUT ? local : store;
    }

    Shelf destination(Direction direction) {
        return direction == Direction.PUT ? store : local;
    }

    Ticket prepare(TransferClient asking) {
        return fabric.await(asking.preparePut("to", ByteRange.ALL, LARGE));
    }

    TransferException expect(TransferOutcome outcome, CompletionStage<?> stage) {
        TransferException failure = catchThrowableOfType(TransferException.class, () -> fabric.await(stage));
        assertThat(failure).isNotNull().hasMessageStartingWith(outcome.name());
        return failure;
    }

    /** Lets all happen that can without a timeout. */
    void settle() {
        fabric.run(Duration.ofMillis(50));
    }

    void expectRecords(TransferOutcome... outcomes) {
        settle();
        assertThat(records).extracting(TransferRecord::outcome).containsExactly(outcomes);
    }

    void expectNoRebuild() {
        fabric.run(Duration.ofSeconds(5));
        assertThat(client.events().all(SessionEvent.Degraded.class)).isEmpty();
    }
}
