/**
 * Random workloads under random faults, checked against a model of what really happened. Not public API.
 *
 * <p>A {@code Run} is one seed: a storm, in which {@code Faults} strike while each {@code Activity} works, then a calm,
 * in which each must make progress, then the checks for leaks. To put a feature under test, write an activity and add
 * it to {@code Run.activities}.
 */
@NullMarked
package io.reverbs.testkit.simulator;

import org.jspecify.annotations.NullMarked;
