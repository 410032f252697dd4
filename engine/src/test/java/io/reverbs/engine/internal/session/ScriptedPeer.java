package io.reverbs.engine.internal.session;

import static io.reverbs.engine.internal.session.ScriptedLoop.ADDRESS;

import io.reverbs.engine.ErrorClass;
import io.reverbs.engine.LoopSession;
import io.reverbs.engine.Message;
import io.reverbs.engine.SessionEvent;
import io.reverbs.engine.SessionHandler;
import io.reverbs.engine.SessionInfo;
import io.reverbs.engine.internal.control.Control;
import io.reverbs.engine.internal.control.SessionKey;
import io.reverbs.verbs.Gid;
import io.reverbs.verbs.Path;
import io.reverbs.verbs.QueuePair;
import io.reverbs.verbs.QueuePairAddress;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.Status;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** An established session, whose peer's every byte the test writes. What the session posts succeeds unseen. */
final class ScriptedPeer implements SessionOwner, LaneDriver, SessionHandler {
    static final QueuePairAddress OFFER = new QueuePairAddress(new Path(new Gid(0, 1), 0, 4096), 1, 0, 16, 0);
    /** Its second half makes the stamp of generation 0 zero. */
    static final SessionKey KEY = new SessionKey(1, 0);

    final SessionMachine machine;
    final List<byte[]> messages = new ArrayList<>();
    final List<Throwable> troubles = new ArrayList<>();
    SessionEvent.Closed closed;
    boolean released;
    Runnable onPost = () -> {};

    private final ScriptedLoop loop;
    private final int number;
    private final RecoveryPolicy policy = new RecoveryPolicy(ScriptedLoop.SETTINGS.recovery());

    ScriptedPeer(ScriptedLoop loop, int number) {
        this.loop = loop;
        this.number = number;
        SessionInfo info = new SessionInfo("s" + number, ADDRESS, 2, "service", "principal", 1, false);
        machine = new SessionMachine(loop.sessions, info, KEY, ScriptedLoop.SETTINGS.recovery(), this, List.of(this));
        machine.start();
        say(new Control.LaneState(ADDRESS, KEY, 1, 0, 0, Control.Stage.UP, OFFER, 0, ErrorClass.FLUSHED));
        packet(Wire.DATA, new byte[0]);
    }

    static ByteBuffer bytes(int size) {
        return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    }

    static byte[] frame(int typeAndFlags, byte[] body) {
        return bytes(Wire.FRAME_BYTES + body.length)
                .putInt(body.length << Wire.LENGTH_SHIFT | typeAndFlags)
                .put(body)
                .array();
    }

    /** {@code body} under a header that is in order. */
    byte[] inSequence(int kind, byte[] body) {
        return bytes(Wire.HEADER_BYTES + body.length)
                .putInt(Wire.KIND, kind)
                .putLong(Wire.POSITION, machine.inbox.received())
                .put(Wire.HEADER_BYTES, body)
                .array();
    }

    void packet(int kind, byte[] body) {
        raw(inSequence(kind, body));
    }

    void raw(byte[] packet) {
        loop.receive(number, packet);
    }

    void say(Control.OfSession message) {
        machine.onControl(message);
        loop.settle();
    }

    @Override
    public void onMessage(LoopSession session, Message message) {
        messages.add(message.toByteArray());
    }

    @Override
    public SessionHandler handler() {
        return this;
    }

    @Override
    public void send(Control message) {}

    @Override
    public void onBroken(int lane, RecoveryPolicy.Breakage breakage) {
        loop.host.execute(() -> machine.apply(lane, policy.judge(breakage, loop.host.now())));
    }

    @Override
    public void onEvent(SessionEvent event) {
        if (event instanceof SessionEvent.Closed end) {
            closed = end;
        }
    }

    @Override
    public void onTrouble(String what, Throwable failure) {
        troubles.add(failure);
    }

    @Override
    public void onReleased() {
        released = true;
    }

    @Override
    public void prepare(boolean replace, Report<QueuePairAddress> report) {
        later(report, OFFER);
    }

    @Override
    public void connect(QueuePairAddress remote, Report<QueuePair> report) {
        later(report, (QueuePair) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {QueuePair.class},
                (_, method, arguments) -> switch (method.getName()) {
                    case "number" -> number;
                    case "maxInlineBytes" -> 0;
                    case "post" -> post((SendBatch) arguments[0]);
                    default -> throw new UnsupportedOperationException(method.getName());
                }));
    }

    @Override
    public void flush(Report<Boolean> report) {
        later(report, true);
    }

    @Override
    public void destroy(Report<Boolean> report) {
        later(report, true);
    }

    private Void post(SendBatch batch) {
        onPost.run();
        long last = batch.id(batch.size() - 1);
        loop.host.execute(() -> loop.complete(number, last, Status.SUCCESS, 0));
        return null;
    }

    private <T> void later(Report<T> report, T result) {
        loop.host.execute(() -> report.done().accept(result));
    }
}
