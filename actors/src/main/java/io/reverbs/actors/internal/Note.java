package io.reverbs.actors.internal;

import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.NoSerializationVerificationNeeded;

/** A message between the actors of one engine. It never leaves the JVM, and may well find its actor stopped. */
interface Note extends DeadLetterSuppression, NoSerializationVerificationNeeded {}
