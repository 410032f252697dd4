/** Sources, sinks and flows over sessions. {@link io.reverbs.streams.ReverbsStreams} is the way in. */
@NullMarked
package io.reverbs.streams;

import org.jspecify.annotations.NullMarked;
