package io.reverbs.verbs.ibverbs;

import io.reverbs.config.ReverbsSettings;
import io.reverbs.verbs.Provider;
import io.reverbs.verbs.contract.OnSoftRoce;
import io.reverbs.verbs.contract.ProviderContract;

@OnSoftRoce
class IbverbsContractTest extends ProviderContract {
    @Override
    protected Provider provider() {
        return new IbverbsProvider(ReverbsSettings.defaults().ibverbs());
    }

    @Override
    protected boolean checksWindowBounds() {
        return false;
    }
}
