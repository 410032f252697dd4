package io.reverbs.actors;

class TcpSessionTest extends SessionContract {
    @Override
    String provider() {
        return "provider = soft, soft.shared-memory = off";
    }
}
