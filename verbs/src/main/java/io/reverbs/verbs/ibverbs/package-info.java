/** The kernel's verbs, through libibverbs, and a survey of what a host has. */
@NullMarked
package io.reverbs.verbs.ibverbs;

import org.jspecify.annotations.NullMarked;
