package io.reverbs.actors;

import org.junit.jupiter.api.Tag;

@Tag("softroce")
class RdmaCmSessionTest extends IbverbsSessionTest {
    @Override
    String provider() {
        return super.provider() + "\npairing = rdma-cm";
    }
}
