/** The wire between processes: a TCP connection for each link, which may move its packets to shared memory. */
@NullMarked
package io.reverbs.verbs.soft.internal.tcp;

import org.jspecify.annotations.NullMarked;
