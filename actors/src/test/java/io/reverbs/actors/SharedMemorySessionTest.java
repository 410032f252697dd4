package io.reverbs.actors;

class SharedMemorySessionTest extends SessionContract {
    @Override
    protected String provider() {
        return "provider = soft";
    }
}
