package io.reverbs.actors.transfer;

class SoftTransferTest extends TransferContract {
    @Override
    String provider() {
        return "provider = soft";
    }
}
