package io.reverbs.actors;

class TcpSessionTest extends SessionContract {
    @Override
    protected String provider() {
        return "provider = soft, soft.shared-memory = off";
    }
}
