package io.reverbs.actors;

class SharedMemorySessionTest extends SessionContract {
    @Override
    String provider() {
        return "provider = soft";
    }
}
