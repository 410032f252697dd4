package io.reverbs.actors.internal.remoting;

import io.reverbs.actors.Engine;
import io.reverbs.actors.internal.Environment;
import io.reverbs.actors.internal.Environment.Inbox;
import io.reverbs.actors.internal.loop.Loop;
import io.reverbs.actors.internal.loop.ThreadLoop;
import io.reverbs.config.ReverbsSettings;
import io.reverbs.engine.EngineAddress;
import io.reverbs.verbs.Provider;
import io.reverbs.verbs.Providers;
import io.reverbs.verbs.soft.SoftProvider;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.SecureRandom;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.random.RandomGenerator;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.CoordinatedShutdown;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.jspecify.annotations.Nullable;

/** The real world, for one engine. */
public final class SystemEnvironment implements Environment {
    /** Pekko's own pool for blocking work is shared with users' file I/O, which must not hold up a rebuild. */
    private static final int BLOCKING_THREADS = 16;

    private final ExtendedActorSystem system;
    private final Remoting remoting;
    private final ReverbsSettings settings;
    private final EngineAddress address;
    private final Provider provider;
    private final SecureRandom random = new SecureRandom();
    private final long incarnation;
    private final long origin = System.nanoTime();
    private final ThreadPoolExecutor blocking;
    private final ThreadPoolExecutor storage;
    private final List<ControlBatcher> batchers = new CopyOnWriteArrayList<>();
    private volatile @Nullable Inbox inbox;

    public SystemEnvironment(
            ExtendedActorSystem system, Remoting remoting, ReverbsSettings settings, boolean hasAuthenticator) {
        Address self = system.provider().getDefaultAddress();
        InetAddress host = self.getHost().map(SystemEnvironment::resolve).orElse(InetAddress.getLoopbackAddress());
        this.system = system;
        this.remoting = remoting;
        this.settings = settings;
        this.address = new EngineAddress(self.toString(), settings.name());
        this.provider = Providers.choose(settings, host);
        this.incarnation = system.uid() << Integer.SIZE | Integer.toUnsignedLong(random.nextInt());
        if (!hasAuthenticator
                && settings.security().secrets().isEmpty()
                && !settings.security().trustedNetwork()) {
            requireLoopback(self, host);
        }
        this.blocking = newPool("blocking-", BLOCKING_THREADS);
        // A thread for each transfer that may run, so that one tenant's slow disk does not keep another waiting.
        this.storage = newPool("storage-", settings.admission().maxReady() + BLOCKING_THREADS);
    }

    /**
     * Sessions drain while remoting, and the node's membership, are still there. One phase is shorter than the close
     * timeout, so the next waits too.
     */
    public void drainOnShutdown(Engine engine) {
        for (String phase :
                List.of(CoordinatedShutdown.PhaseServiceStop(), CoordinatedShutdown.PhaseBeforeClusterShutdown())) {
            Cancellable task =
                    CoordinatedShutdown.get(system).addCancellableTask(phase, threadName("stop"), engine::stop);
            engine.whenStopped().thenRun(task::cancel);
        }
    }

    @Override
    public EngineAddress address() {
        return address;
    }

    @Override
    public long incarnation() {
        return incarnation;
    }

    @Override
    public Provider provider() {
        return provider;
    }

    @Override
    public RandomGenerator random() {
        return random;
    }

    @Override
    public Loop newLoop(int index) {
        Loop loop = ThreadLoop.start(
                this, threadName("loop-" + index), settings.loop().spin(), origin);
        batchers.add(new ControlBatcher(loop, remoting::send));
        return loop;
    }

    @Override
    public void runBlocking(Runnable work) {
        blocking.execute(work);
    }

    @Override
    public void runStorage(Runnable work) {
        storage.execute(work);
    }

    /** The soft provider's steps never block, and from other threads they would only queue for the loop's own lock. */
    @Override
    public void runTransition(Loop loop, Runnable step) {
        (provider instanceof SoftProvider ? loop : blocking).execute(step);
    }

    @Override
    public void runCallback(Runnable callback) {
        system.dispatcher().execute(callback);
    }

    @Override
    public void sendControl(EngineAddress to, byte[] message) {
        for (ControlBatcher batcher : batchers) {
            if (batcher.loop.isCurrentThread()) {
                batcher.add(to, message);
                return;
            }
        }
        remoting.send(to, List.of(message));
    }

    @Override
    public void open(Inbox opened) {
        remoting.register(settings.name(), opened);
        inbox = opened;
    }

    @Override
    public void close() {
        Inbox opened = inbox;
        if (opened != null) {
            remoting.unregister(settings.name(), opened);
        }
        blocking.shutdown();
        storage.shutdown();
    }

    private ThreadPoolExecutor newPool(String role, int threads) {
        return ThreadPools.elastic(threadName(role), threads, this::runCallback);
    }

    private String threadName(String role) {
        return "reverbs-" + settings.name() + "-" + role;
    }

    private void requireLoopback(Address self, InetAddress host) {
        requireLoopback("Pekko remoting", host);
        if (self.hasGlobalScope()) {
            String bound = system.settings().config().getString("pekko.remote.artery.bind.hostname");
            Optional.of(bound)
                    .filter(name -> !name.isEmpty())
                    .ifPresent(name -> requireLoopback("Pekko remoting", resolve(name)));
        }
        if (provider instanceof SoftProvider) {
            settings.soft().host().ifPresent(name -> requireLoopback("The soft listener", resolve(name)));
        }
    }

    private static void requireLoopback(String what, InetAddress host) {
        if (!host.isLoopbackAddress()) {
            throw new IllegalStateException(what + " is on " + host.getHostAddress()
                    + ", where strangers could open sessions. Set a secret in reverbs.security.secrets, or set "
                    + "reverbs.security.trusted-network = on.");
        }
    }

    private static InetAddress resolve(String host) {
        try {
            // Artery's two placeholders for this machine's own address.
            return host.startsWith("<getHost") ? InetAddress.getLocalHost() : InetAddress.getByName(host);
        } catch (UnknownHostException e) {
            throw new IllegalStateException("The host " + host + " does not resolve", e);
        }
    }
}
