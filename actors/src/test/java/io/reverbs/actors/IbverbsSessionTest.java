package io.reverbs.actors;

import org.junit.jupiter.api.Tag;

/** Default settings, under which Soft-RoCE's windows are not trusted and each grant is registered on its own. */
@Tag("softroce")
class IbverbsSessionTest extends SessionContract {
    @Override
    protected String provider() {
        return SoftRoce.provider();
    }

    @Override
    boolean hasWindows() {
        return false;
    }
}
