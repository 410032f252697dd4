/** The words of a transfer, and what a service implements to plug in its storage. */
@NullMarked
package io.reverbs.engine.transfer;

import org.jspecify.annotations.NullMarked;
