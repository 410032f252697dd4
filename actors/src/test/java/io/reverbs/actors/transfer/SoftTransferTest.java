package io.reverbs.actors.transfer;

class SoftTransferTest extends TransferContract {
    @Override
    protected String provider() {
        return "provider = soft";
    }
}
