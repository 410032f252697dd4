package io.reverbs.verbs.contract;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** Marks tests that need the guest's device, and may reconfigure its network. */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Tag("softroce")
@EnabledIfEnvironmentVariable(
        named = "SOFTROCE_ADDRESS",
        matches = ".+",
        disabledReason = "needs Soft-RoCE: run testkit/softroce/junit")
public @interface OnSoftRoce {}
