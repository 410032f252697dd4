package io.reverbs.samples.plain;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The samples against the real programs of rdma-core. */
@Tag("softroce")
@Timeout(value = 900, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RdmaCoreTest {
    private static final String HOST = System.getenv("SOFTROCE_ADDRESS");
    private static final String CM_LISTENERS = "rdma resource show cm_id";
    private static final String TCP_LISTENERS = "ss -ltn";

    @BeforeEach
    void needsTheGuest() {
        assumeTrue(HOST != null, "needs Soft-RoCE: run testkit/softroce/junit");
    }

    @Test
    void ourClientPingsRping() {
        String options = " -a " + HOST + " -p 7201 -C 50 -S 65535 -V";
        var server = Run.programServer("rping -s" + options, CM_LISTENERS, 7201);
        Run.reverbs("rping -c" + options).assertEnded(0, "50 pings of 65535 bytes, all valid");
        server.join().assertEnded(0, "DISCONNECT");
    }

    @Test
    void rpingPingsOurServer() {
        String options = " -a " + HOST + " -C 50 -V";
        var server = Run.reverbsServer("rping -s" + options);
        Run.program("rping -c -v" + options).assertEnded(0, "ping data: rdma-ping-49: ");
        server.join().assertEnded(0, "Served 50 pings");
    }

    @Test
    void ourServerRefusesAPingLargerThanItsBuffer() {
        String options = " -a " + HOST + " -p 7202 -C 1";
        var server = Run.reverbsServer("rping -s" + options);
        Run.program("rping -c -S 100" + options);
        server.join().assertEnded(1, "give both the same -S");
    }

    @Test
    void ourClientSaysThatNobodyListens() {
        Run.reverbs("rping -c -a " + HOST + " -p 7203 -C 1").assertEnded(1, "REJECTED");
    }

    @Test
    void ourClientGetsItsMessagesBackFromRcPingpong() {
        var server = Run.programServer("ibv_rc_pingpong -d rxe0 -g 1 -e -n 50 -p 7204", TCP_LISTENERS, 7204);
        Run.reverbs("pingpong -c -n 50 -p 7204 -a " + HOST).assertEnded(0, "50 round trips of 4096 bytes");
        server.join().assertEnded(0, "50 iters");
    }

    @Test
    void rcPingpongExchangesMessagesWithOurServer() {
        var server = Run.reverbsServer("pingpong -s -n 50 -a " + HOST);
        Run.program("ibv_rc_pingpong -d rxe0 -g 1 -e -n 50 " + HOST).assertEnded(0, "50 iters");
        server.join().assertEnded(0, "50 round trips");
    }
}
