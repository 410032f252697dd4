package io.reverbs.verbs.soft;

import io.reverbs.verbs.Provider;
import io.reverbs.verbs.contract.ProviderContract;

/** Links move to shared memory as they connect, instead of once they are busy. */
class SharedMemoryContractTest extends ProviderContract {
    @Override
    protected Provider provider() {
        return Providers.eagerSharedMemory(Providers.DEV_SHM);
    }
}
