package io.reverbs.actors.transfer;

import io.reverbs.actors.SoftRoce;
import org.junit.jupiter.api.Tag;

@Tag("softroce")
class IbverbsTransferTest extends TransferContract {
    @Override
    protected String provider() {
        return SoftRoce.provider();
    }
}
