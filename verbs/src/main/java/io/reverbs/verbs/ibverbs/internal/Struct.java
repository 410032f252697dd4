package io.reverbs.verbs.ibverbs.internal;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import io.reverbs.verbs.internal.RawMemory;
import java.lang.foreign.Arena;

/** A C struct at an address, read and written by offset. It lives as long as whatever allocated it. */
record Struct(long address) {
    static Struct allocate(Arena arena, long bytes) {
        return new Struct(arena.allocate(bytes, 8).address());
    }

    Struct member(long offset) {
        return new Struct(address + offset);
    }

    /** The struct that a pointer member points to. */
    Struct follow(int offset) {
        return new Struct(i64(offset));
    }

    int u8(int offset) {
        return Byte.toUnsignedInt(RawMemory.getByte(address + offset));
    }

    int u16(int offset) {
        return Short.toUnsignedInt(RawMemory.ALL.get(JAVA_SHORT, address + offset));
    }

    int i32(int offset) {
        return RawMemory.getInt(address + offset);
    }

    long i64(int offset) {
        return RawMemory.getLong(address + offset);
    }

    byte[] bytes(int offset, int length) {
        return RawMemory.ALL.asSlice(address + offset, length).toArray(JAVA_BYTE);
    }

    String text(int offset) {
        return RawMemory.ALL.getString(address + offset);
    }

    void u8(int offset, int value) {
        RawMemory.ALL.set(JAVA_BYTE, address + offset, (byte) value);
    }

    void u16(int offset, int value) {
        RawMemory.ALL.set(JAVA_SHORT, address + offset, (short) value);
    }

    void i32(int offset, int value) {
        RawMemory.putInt(address + offset, value);
    }

    void i64(int offset, long value) {
        RawMemory.putLong(address + offset, value);
    }

    void bytes(int offset, byte[] value) {
        RawMemory.write(address + offset, value, 0, value.length);
    }
}
