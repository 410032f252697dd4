/** Operations addressed to any peer, with no sessions to look after. */
@NullMarked
package io.reverbs.actors.endpoint;

import org.jspecify.annotations.NullMarked;
