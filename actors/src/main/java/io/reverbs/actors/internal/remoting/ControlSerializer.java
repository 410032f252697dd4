package io.reverbs.actors.internal.remoting;

import org.apache.pekko.serialization.SerializerWithStringManifest;

/** The manifest is the engine's name; the bytes carry their own version. */
public final class ControlSerializer extends SerializerWithStringManifest {
    private static final int IDENTIFIER = 0x52564253; // "RVBS"

    @Override
    public int identifier() {
        return IDENTIFIER;
    }

    @Override
    public String manifest(Object envelope) {
        return ((ControlEnvelope) envelope).engine();
    }

    @Override
    public byte[] toBinary(Object envelope) {
        return ((ControlEnvelope) envelope).message();
    }

    @Override
    public Object fromBinary(byte[] bytes, String manifest) {
        return new ControlEnvelope(manifest, bytes);
    }
}
