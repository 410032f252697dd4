package io.reverbs.engine.internal.session;

import io.reverbs.engine.Buffer;
import io.reverbs.engine.Message;
import io.reverbs.engine.internal.memory.Lease;
import io.reverbs.verbs.internal.RawMemory;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The one message that a loop is presenting: in a packet, in an array, or in the buffer that it was read into. */
final class MessageView implements Message {
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private long address;
    private long length;
    private byte @Nullable [] array;
    private @Nullable Lease lease;
    private boolean arrayTaken;

    void show(long at, int bytes) {
        address = at;
        length = bytes;
    }

    void show(byte[] bytes, int count) {
        array = bytes;
        length = count;
        arrayTaken = false;
    }

    void show(Lease buffer) {
        lease = buffer;
        show(buffer.allocation().memory().address(), (int) buffer.size());
    }

    void hide() {
        length = 0;
        array = null;
        lease = null;
    }

    /** Whether the array last shown now belongs to the user. */
    boolean isArrayTaken() {
        return arrayTaken;
    }

    @Override
    public long length() {
        return length;
    }

    @Override
    public byte getByte(long offset) {
        Objects.checkIndex(offset, length);
        return array == null ? RawMemory.getByte(address + offset) : array[(int) offset];
    }

    @Override
    public int getInt(long offset) {
        Objects.checkFromIndexSize(offset, Integer.BYTES, length);
        return array == null ? RawMemory.getInt(address + offset) : (int) INT.get(array, (int) offset);
    }

    @Override
    public long getLong(long offset) {
        Objects.checkFromIndexSize(offset, Long.BYTES, length);
        return array == null ? RawMemory.getLong(address + offset) : (long) LONG.get(array, (int) offset);
    }

    @Override
    public void copyTo(long offset, byte[] target, int targetOffset, int count) {
        Objects.checkFromIndexSize(offset, count, length);
        if (array == null) {
            RawMemory.read(address + offset, target, targetOffset, count);
        } else {
            System.arraycopy(array, (int) offset, target, targetOffset, count);
        }
    }

    @Override
    public void copyTo(MemorySegment target, long targetOffset) {
        if (array == null) {
            MemorySegment.copy(RawMemory.ALL, address, target, targetOffset, length);
        } else {
            MemorySegment.copy(array, 0, target, ValueLayout.JAVA_BYTE, targetOffset, (int) length);
        }
    }

    @Override
    public byte[] toByteArray() {
        if (array != null && array.length == length && !arrayTaken) {
            arrayTaken = true;
            return array;
        }
        byte[] copy = new byte[(int) length];
        copyTo(0, copy, 0, copy.length);
        return copy;
    }

    @Override
    public @Nullable Buffer retainBuffer() {
        return lease == null ? null : lease.retain();
    }
}
