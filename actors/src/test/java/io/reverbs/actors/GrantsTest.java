package io.reverbs.actors;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

class GrantsTest {
    @Nested
    class SoftWindows extends GrantContract {
        @Override
        boolean hasWindows() {
            return true;
        }
    }

    @Nested
    class SoftRegistrations extends GrantContract {
        @Override
        protected String provider() {
            return "provider = soft, memory.windows = off";
        }

        @Override
        boolean hasWindows() {
            return false;
        }
    }

    @Nested
    @Tag("softroce")
    class NativeWindows extends SoftWindows {
        @Override
        protected String provider() {
            return SoftRoce.provider() + ", memory.windows = on";
        }
    }

    @Nested
    @Tag("softroce")
    class NativeRegistrations extends SoftRegistrations {
        @Override
        protected String provider() {
            return SoftRoce.provider();
        }
    }
}
