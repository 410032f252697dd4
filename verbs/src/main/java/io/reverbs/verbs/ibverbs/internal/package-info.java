/** Panama bindings to libibverbs and librdmacm, for 64-bit little-endian Linux. Not public API. */
@NullMarked
package io.reverbs.verbs.ibverbs.internal;

import org.jspecify.annotations.NullMarked;
