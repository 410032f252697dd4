package io.reverbs.verbs.soft;

import io.reverbs.config.SoftSettings;
import io.reverbs.verbs.Provider;
import io.reverbs.verbs.contract.ProviderContract;
import java.net.InetAddress;
import java.util.Optional;

class TcpContractTest extends ProviderContract {
    @Override
    protected Provider provider() {
        return new SoftProvider(new SoftSettings(Optional.empty(), 0, false), InetAddress.getLoopbackAddress());
    }
}
