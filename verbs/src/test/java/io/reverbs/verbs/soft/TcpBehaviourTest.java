package io.reverbs.verbs.soft;

class TcpBehaviourTest extends WireBehaviour {
    TcpBehaviourTest() {
        super(() -> Providers.soft(false), "tcp");
    }
}
