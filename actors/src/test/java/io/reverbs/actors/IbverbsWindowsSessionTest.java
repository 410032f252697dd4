package io.reverbs.actors;

import org.junit.jupiter.api.Tag;

@Tag("softroce")
class IbverbsWindowsSessionTest extends SessionContract {
    @Override
    protected String provider() {
        return SoftRoce.provider() + ", memory.windows = on";
    }
}
