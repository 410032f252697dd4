package io.reverbs.verbs.soft;

class SharedMemoryBehaviourTest extends WireBehaviour {
    SharedMemoryBehaviourTest() {
        super(() -> Providers.eagerSharedMemory(Providers.DEV_SHM), "shm");
    }
}
