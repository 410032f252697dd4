package io.reverbs.verbs.soft;

import io.reverbs.verbs.Provider;
import io.reverbs.verbs.contract.ProviderContract;

class TcpContractTest extends ProviderContract {
    @Override
    protected Provider provider() {
        return Providers.soft(false);
    }
}
