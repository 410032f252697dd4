package io.reverbs.actors.internal.remoting;

import io.reverbs.engine.OperationException;
import io.reverbs.engine.RemoteAddress;
import java.io.NotSerializableException;
import org.apache.pekko.serialization.SerializerWithStringManifest;

/** Lets a {@link RemoteAddress} be an actor's message. The manifest is the version of its bytes. */
public final class RemoteAddressSerializer extends SerializerWithStringManifest {
    private static final int IDENTIFIER = 0x52564241; // "RVBA"
    private static final String VERSION = "1";

    @Override
    public int identifier() {
        return IDENTIFIER;
    }

    @Override
    public String manifest(Object address) {
        return VERSION;
    }

    @Override
    public byte[] toBinary(Object address) {
        return ((RemoteAddress) address).toBytes();
    }

    @Override
    public Object fromBinary(byte[] bytes, String manifest) throws NotSerializableException {
        if (!VERSION.equals(manifest)) {
            throw new NotSerializableException("The remote address is not of version " + VERSION);
        }
        try {
            return RemoteAddress.fromBytes(bytes);
        } catch (IllegalArgumentException | OperationException malformed) {
            throw new NotSerializableException("The remote address is malformed: " + malformed.getMessage());
        }
    }
}
