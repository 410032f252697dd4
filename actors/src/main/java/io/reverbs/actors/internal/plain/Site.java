package io.reverbs.actors.internal.plain;

import io.reverbs.actors.internal.loop.Loop;
import io.reverbs.actors.internal.pairing.Pairings;
import io.reverbs.config.ReverbsSettings;
import io.reverbs.verbs.CompletionChannel;
import io.reverbs.verbs.Device;

/**
 * What an engine lends to a plain connection.
 *
 * @param channel the one that {@code loop} sleeps in
 */
public record Site(Loop loop, Device device, CompletionChannel channel, Pairings pairings, ReverbsSettings settings) {}
