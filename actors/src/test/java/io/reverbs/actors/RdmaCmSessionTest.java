package io.reverbs.actors;

import org.junit.jupiter.api.Tag;

@Tag("softroce")
class RdmaCmSessionTest extends IbverbsSessionTest {
    @Override
    protected String provider() {
        return super.provider() + "\npairing = rdma-cm";
    }
}
