package io.reverbs.actors.internal.remoting;

import java.io.NotSerializableException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.pekko.serialization.SerializerWithStringManifest;

/** The manifest is the engine's name; each message follows its length, and carries its own version. */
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
        List<byte[]> messages = ((ControlEnvelope) envelope).messages();
        ByteBuffer bytes = ByteBuffer.allocate(messages.stream()
                .mapToInt(message -> Integer.BYTES + message.length)
                .sum());
        messages.forEach(message -> bytes.putInt(message.length).put(message));
        return bytes.array();
    }

    @Override
    public Object fromBinary(byte[] bytes, String manifest) throws NotSerializableException {
        List<byte[]> messages = new ArrayList<>();
        for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
            int length = rest.remaining() < Integer.BYTES ? 0 : rest.getInt();
            if (length <= 0 || length > rest.remaining()) {
                throw new NotSerializableException("A control message does not fit its envelope");
            }
            messages.add(new byte[length]);
            rest.get(messages.getLast());
        }
        return new ControlEnvelope(manifest, messages);
    }
}
