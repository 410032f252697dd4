package io.reverbs.actors;

import static io.reverbs.actors.Node.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowable;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.read.ListAppender;
import io.reverbs.config.ReverbsSettings;
import io.reverbs.engine.ErrorClass;
import io.reverbs.engine.internal.control.Control;
import io.reverbs.engine.internal.control.SessionKey;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

/** What an engine shows to the network and to its log. Addresses beyond loopback are only named, never used. */
class ExposureTest {
    private static final String SECRET = "correct-horse-battery";
    private static final String GUARDED = "provider = soft, security.secrets.default = " + SECRET;

    @Test
    void beyondLoopbackAnEngineStartsOnlyWithASecretOrOnATrustedNetwork() {
        String behindNat = "pekko.remote.artery { canonical.hostname = \"192.0.2.1\", bind.hostname = \"127.0.0.1\" }";
        String listener = "provider = soft, soft.host = \"127.0.0.1\"\n";
        try (Node node = new Node(behindNat)) {
            assertThatIllegalStateException()
                    .isThrownBy(() -> node.engine(listener))
                    .withMessageContainingAll("Pekko remoting", "192.0.2.1", "security.secrets", "trusted-network");
            assertThat(node.engine(listener + GUARDED).provider()).isEqualTo("soft");
            assertThat(node.engine(listener + "security.trusted-network = on").provider())
                    .isEqualTo("soft");
        }
        try (Node node = new Node()) {
            assertThatIllegalStateException()
                    .isThrownBy(() -> node.engine("provider = soft, soft.host = \"192.0.2.1\""))
                    .withMessageContainingAll("soft listener", "security.secrets");
        }
    }

    @Test
    void aSyntaxErrorDoesNotQuoteASecret() {
        Throwable refusal =
                catchThrowable(() -> ReverbsSettings.defaults().withOverrides("security.secrets.default " + SECRET));
        assertThat(refusal).hasNoCause().hasMessageContaining("not valid HOCON").hasMessageNotContaining(SECRET);
    }

    @Test
    void noSecretKeyOrTokenReachesTheMostTalkativeLog() {
        Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
        Level usual = root.getLevel();
        ListAppender<ILoggingEvent> lines = new ListAppender<>();
        lines.start();
        root.addAppender(lines);
        root.setLevel(Level.TRACE);
        List<String> hidden = new ArrayList<>(List.of(SECRET));
        try (Node node = new Node("""
                pekko.loglevel = DEBUG
                pekko.loggers = [org.apache.pekko.event.slf4j.Slf4jLogger]
                pekko.actor.debug { receive = on, unhandled = on, autoreceive = on }
                pekko.remote.artery { log-received-messages = on, log-sent-messages = on }
                """)) {
            Engine server = node.engine(GUARDED);
            server.bind("service", TwoEngines.ECHO);
            root.info("{} {}", server.settings(), server.settings().security());
            await(node.engine(GUARDED).connect(server.address(), "service"));
            TwoEngines.failureOf(node.engine(GUARDED + "-wrong").connect(server.address(), "service"));
            for (long number : keyAndTokenOfASession(server)) {
                hidden.addAll(List.of(Long.toString(number), Long.toHexString(number)));
            }
        } finally {
            root.setLevel(usual);
            root.detachAppender(lines);
        }
        String log = lines.list.stream()
                .map(line -> line.getFormattedMessage() + ThrowableProxyUtil.asString(line.getThrowableProxy()))
                .collect(Collectors.joining("\n"));
        assertThat(log)
                .contains("established", "AUTHENTICATION_FAILED", "ControlEnvelope")
                .doesNotContain(hidden);
    }

    private static List<Long> keyAndTokenOfASession(Engine server) {
        try (Puppet puppet = new Puppet(server)) {
            Control.Accept accept = puppet.ask(puppet.proof(0x1234_5678_9abc_def0L), Control.Accept.class);
            SessionKey key = new SessionKey(accept.attempt(), accept.acceptance());
            puppet.say(new Control.LaneState(
                    puppet.address,
                    key,
                    accept.incarnation(),
                    0,
                    0,
                    Control.Stage.STARTED,
                    null,
                    0,
                    ErrorClass.FLUSHED));
            Control.LaneState offer;
            do {
                offer = puppet.hear(Control.LaneState.class);
            } while (offer.queuePair() == null);
            await(server.stop());
            return List.of(key.attempt(), key.acceptance(), offer.queuePair().token());
        }
    }
}
